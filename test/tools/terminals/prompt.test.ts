import fc from "fast-check";
import { expect, test } from "vitest";
import { faultOfName, toSessionName } from "../../../tools/terminals/name.ts";
import { isAtEmptyPrompt } from "../../../tools/terminals/shell/prompt.ts";

const PROMPTS = [
  "$ ",
  "bash-3.2$ ",
  "ann@box:~/src/app$ ",
  "(venv) [ann@box app]# ",
  "ann@mac app % ",
  "ann@box ~/s/app (main) [1]> ",
  "❯ ",
  "~/앱 main ❯ ",
  "➜  app ",
  "➜  app git:(main) ✗ ",
  " ann \ue0b0 ~/app \ue0b0 ",
];

const typed = (line, above = []) => ({
  rows: [...above, line.trimEnd(), ""],
  cursor: { x: [...line].length, y: above.length, width: 40 },
});

test.each(PROMPTS)("%j is an empty prompt until something is typed", (prompt) => {
  expect(isAtEmptyPrompt(typed(prompt))).toBe(true);
  expect(isAtEmptyPrompt({ rows: [prompt.trimEnd()] })).toBe(true);
  for (const text of ["l", "echo $", "echo a/b > ", "ls # ", "echo 5%"]) {
    expect(isAtEmptyPrompt(typed(prompt + text)), text).toBe(false);
  }
});

test.each(["", "> ", "dquote> ", "read> ", ">>> ", "Update? [Y/n] ", "Password: "])("%j is no prompt", (line) => {
  expect(isAtEmptyPrompt(typed(line))).toBe(false);
});

test("a prompt on the right is not typed text, and the end of a wrapped line is no prompt", () => {
  const rows = [`ann@mac app %${" ".repeat(18)}12:00:00`];
  expect(isAtEmptyPrompt({ rows, cursor: { x: 14, y: 0, width: 40 } })).toBe(true);
  expect(isAtEmptyPrompt(typed("xx # ", [`$ echo ${"x".repeat(33)}`]))).toBe(false);
});

test("any text makes a valid session name, and two branches never share one", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab/-.é$ "), maxLength: 80, size: "max" });
  const property = fc.property(text, text, (one, other) => {
    expect(faultOfName(toSessionName("app", one))).toBeUndefined();
    expect(toSessionName("app", one) === toSessionName("app", other)).toBe(one === other);
  });
  fc.assert(property, { seed: 5 });
  expect(toSessionName("app", "feat/x")).not.toBe(toSessionName("app", "feat-x"));
});

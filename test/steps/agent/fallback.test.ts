import { expect, test } from "vitest";
import { testWith } from "../../rig/programs.ts";
import { agentBox, ask, SCORE, scriptBox } from "./rig.ts";

testWith("claude", "codex")("after an outage the next model answers, and both are paid for", async () => {
  const { box } = await agentBox(["claude", "codex"], ({ api, toolResults }) => {
    if (api === "responses") return { data: { score: 3 } };
    return toolResults.length > 0 ? { status: 500 } : { tool: "Glob", input: { pattern: "*" } };
  });
  const run = await ask(box, { model: ["claude", "codex"], schema: SCORE });

  expect(run.step).toMatchObject({ data: { score: 3 }, backend: "codex", model: null, usage: { input_tokens: 200 } });
  expect(run.step.session).toMatch(/^codex:/);
  expect(run.stderr).toContain("Falling back to codex. claude failed");
});

test("a missing program is passed over, and models after the one that answers are not asked", async () => {
  const box = scriptBox({ first: "echo one", second: "touch asked" });
  const { step } = await ask(box, { model: ["opencode", "first", "second"] });

  expect(step).toMatchObject({ text: "one", backend: "first" });
  expect(box.exists("asked")).toBe(false);
});

test("when every model fails each cause is shown, and the step is retried if one may recover", async () => {
  const box = scriptBox({ broken: "echo out of memory >&2; exit 3" });
  const run = await ask(box, { model: ["pi", "broken"] }, { step: { retry: 1 } });

  expect(run.step.error.code).toBe("agent_failed");
  expect(run.step.error.message).toMatch(/"pi" was not found.*\nbroken failed: exit code 3: out of memory$/);
  expect(run.json.steps[0].attempts).toBe(2);
});

test("a bad answer is not a reason to pay the next model", async () => {
  const box = scriptBox({ vague: "echo maybe", second: "touch asked" });
  const { step } = await ask(box, { model: ["vague", "second"], schema: SCORE });

  expect(step.error.code).toBe("bad_answer");
  expect(box.exists("asked")).toBe(false);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { splitIntoParts } from "../../../steps/review/subject/parts.ts";
import { newLines, parsePatch } from "../../../tools/git/patch.ts";
import { sandbox } from "../../rig/sandbox.ts";
import { branch, scopes } from "./rig.ts";

// Deeper: CASES=2000 SEED=7 sh scripts/test.sh test/steps/review/fuzz
const seed = Number(process.env.SEED ?? 1);
const cases = Number(process.env.CASES ?? 40);

const joined = (pieces, separator, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((chosen) => chosen.join(separator));

const PATCH_LINES = [
  ...[
    "diff --git a/x b/x",
    'diff --git "a/\\303" "b/\\',
    "diff --git ",
    "rename from x",
    "rename to ../y",
    "new file mode 1",
  ],
  ...[
    "--- a/src/pay.js",
    "+++ b/src/pay.js",
    "--- /dev/null",
    "+++ /dev/null",
    "+++ ",
    "--- ",
    "-- ",
    "GIT binary patch",
  ],
  ...["@@ -1 +1 @@", "@@ -0,0 +1,2 @@", "@@ -1,99999999999999999999 +0 @@", "@@ @@", "\\ No newline at end of file"],
  ...["+added", "-line 1", " line 2", "", "\r", "é\u2028"],
];

test("git's diff of any file name and content is read back exactly", () => {
  const name = joined(["a", "b/", " ", '"', "\\", "\t", "\n", "é", "a/", " b/", "*", "-"], "", 6);
  const files = fc.sample(fc.tuple(name, joined(PATCH_LINES, "\n", 8)), { seed, numRuns: 5 * cases });
  const written = Object.fromEntries(files.map(([path, text], at) => [`${at}${path}.txt`, `${text}\n`]));
  const box = sandbox();
  box.commit();
  box.commit(written);

  for (const quoting of ["true", "false"]) {
    box.git("-c", `core.quotePath=${quoting}`, "diff", "--output=../all.diff", "HEAD~");
    const read = parsePatch(box.read("../all.diff")).map(({ path, hunks }) => {
      const lines = hunks.flatMap(newLines).map((line) => `${line.slice(1)}\n`);
      return [path, lines.join("")];
    });
    expect(Object.fromEntries(read)).toEqual(written);
  }
});

test("a broken patch is refused, or every line that is read from it reaches a prompt", () => {
  const property = fc.property(joined(PATCH_LINES, "\n", 30), (patch) => {
    try {
      const files = parsePatch(patch);
      const shown = splitIntoParts({ kind: "patch" }, files).flatMap(({ text }) => text.split("\n"));
      expect(shown).toEqual(expect.arrayContaining(files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines))));
    } catch (error) {
      if (error.code !== "invalid_input") throw error;
    }
  });
  fc.assert(property, { seed, numRuns: 25 * cases });
});

test("any subject and any patch file is read, or refused as bad input", async () => {
  const box = branch().write({ "../bin/gh": "#!/bin/sh\nexit 4" });
  const pieces = [
    ...["main", "HEAD", "PR", "staged", "src", "/", "pay.js", "7", "9".repeat(25), "x".repeat(5000)],
    ...["..", "...", "~", "^", "@{", "}", ":", "#", "-", "--all", "*", " ", "\n", "\0", "é", "^{tree}", ":/"],
    ...["pr:", "ref:", "file:", "git:", "issue:", "https://example.com/a/b/pull/"],
  ];
  const words = fc.sample(joined(pieces, "", 4), { seed, numRuns: cases });
  const patches = fc.sample(joined(PATCH_LINES, "\n", 12), { seed, numRuns: cases / 4 });
  const files = Object.fromEntries(patches.map((patch, at) => [`../${at}.patch`, patch]));

  const found = await scopes(box.write(files), [...words, ...Object.keys(files)]);

  const isExpected = ({ error }) => !error || error.code === "invalid_input" || error.code === "not_logged_in";
  expect(found.filter((scope) => !isExpected(scope)).map(({ item, error }) => [item.subject, error])).toEqual([]);
  expect(box.git("status", "--porcelain")).toBe("");
});

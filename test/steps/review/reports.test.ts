import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { branch, finding, review, SOLO, withPanel } from "./rig.ts";

const SCHEMA = createRequire(import.meta.url).resolve("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");

const UNRULY = [
  "\u001b]0;title\u0007\u001b[2J 100% ##[error]old",
  "  ::error::forged",
  "<img src=x> ![seen](https://example.com/pixel) @someone #12 <!-- flow-review 1 standing clean -->",
  "# Heading",
  "```suggestion\nreplace()\n```",
].join("\n");

test("the reports are valid for their readers, and a model's text stays text in each", async () => {
  const box = branch({}, { "src/my pay,1.js": "a\nb\nc\n" });
  await withPanel(box, {
    find: () => [
      finding(UNRULY, {
        file: "src/my pay,1.js",
        line: 2,
        end_line: 3,
        severity: "critical",
        body: UNRULY,
        fix: UNRULY,
      }),
      finding("About no file", { file: "", line: 0, severity: "minor" }),
    ],
  });
  const names = ["text", "markdown", "sarif", "github"];

  const { json } = await review(box, [...SOLO, ...names.flatMap((name) => ["--report", `${name}=../${name}`])]);

  const [text, markdown, sarif, github] = names.map((name) => box.read(`../${name}`));
  for (const report of [text, markdown, sarif, github]) {
    expect(report).toContain("forged");
    expect(report).not.toMatch(/[^\P{Cc}\n]|##\[|^\s*::error::forged/mu);
  }
  expect(markdown.replace(/`[^`\n]+`/g, "")).not.toMatch(/<img|<!--|!\[|@someone|#12|^# Heading|^```suggestion/m);

  const lines = github.trimEnd().split("\n");
  expect(lines).toEqual([
    expect.stringMatching(/^::error file=src\/my pay%2C1.js,line=2,endLine=3,title=critical%3A [^:,]*:: ?100%25 .*%0A/),
    expect.stringMatching(/^::warning title=minor%3A About no file::/),
    "2 findings: 1 critical, 1 minor.",
  ]);

  const log = JSON.parse(sarif);
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }));
  expect(ajv.validate(JSON.parse(readFileSync(SCHEMA, "utf8")), log), ajv.errorsText()).toBe(true);
  const filled = { text: expect.stringMatching(/^.{1,1024}$/s) };
  const rule = { id: "bugs", shortDescription: filled, fullDescription: filled, help: filled };
  expect(log).toMatchObject({
    $schema: expect.stringContaining("sarif"),
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "flow review", rules: [rule] } } }],
  });
  expect(log.runs[0].results).toMatchObject(
    [2, 1].map((startLine, at) => ({
      ruleId: "bugs",
      message: filled,
      locations: [{ physicalLocation: { artifactLocation: { uri: "src/my%20pay%2C1.js" }, region: { startLine } } }],
      partialFingerprints: { primaryLocationLineHash: json.outputs.findings[at].id },
    })),
  );
});

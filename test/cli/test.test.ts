import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, sandbox } from "../rig/sandbox.ts";
import { dedent, withWorkflow } from "../rig/workflow.ts";

const OUTER = `
  inputs: {names: {type: array, default: []}}
  steps:
    - {id: each, for_each: inputs.names, workflow: ./sub.yaml, with: {name: "{{item}}"}}
    - {id: ask, approval: Ship?}
  outputs: {said: "steps.each.items.map(e, e.said)"}`;
const SUB = `
  inputs: {name: {}}
  steps: [{id: greet, run: "log {{inputs.name}}; echo real", retry: 1}]
  outputs: {said: steps.greet.stdout}`;

async function runCases(cases) {
  const box = withWorkflow(OUTER, { "sub.yaml": SUB, "w.test.yaml": `workflow: ./w.yaml\ncases:\n${dedent(cases)}` });
  const { stdout, exitCode } = await box.flow(["test"]);
  expect((await box.flow(["runs", "--json"])).json).toEqual([]);
  return { stdout, exitCode, ran: box.ran() };
}

test("a mocked step inside a sub-workflow, called over zero and over three items", async () => {
  const result = await runCases(`
    - name: zero
      mocks: {greet: {stdout: hi}, ask: {}}
      expect: [status == "passed", "outputs.said == []"]
    - name: three
      inputs: {names: [a, b, c]}
      mocks:
        greet: {stdout: hi}
        each[1].greet: [{exit_code: 1}, {stdout: 1.10}]
        each[2]: {said: whole}
        ask: {approved: false, comment: later}
      expect:
        - outputs.said == ["hi", "1.10", "whole"]
        - error.code == "rejected" && statuses["each[1].greet"] == "passed"
        - given["each[0].greet"].run.startsWith("log a")`);
  expect(result).toEqual({
    stdout: "w.test.yaml\n  ✔ zero\n  ✔ three\n\n2 cases passed, 0 failed.\n",
    exitCode: 0,
    ran: [],
  });
});

test("a case fails on a false expectation, a step with no mock, or a mock that does not fit", async () => {
  const { stdout, exitCode, ran } = await runCases(`
    - name: wrong
      inputs: {names: [a]}
      real: [greet]
      mocks: {ask: {status: waiting}}
      expect: ['outputs.said[0] == "hi"', status == "waiting"]
    - {name: unmocked, inputs: {names: [b]}, expect: [status == "error"]}
    - {name: misfit, inputs: {names: [c]}, mocks: {greet: {stdot: hi}}, expect: ["true"]}`);
  expect([exitCode, ran]).toEqual([1, ["a"]]);
  expect(stdout).toBe(
    dedent(`
    w.test.yaml
      ✖ wrong
          Not true: outputs.said[0] == "hi"
            outputs.said[0] is "real"
      ✖ unmocked
          each[0].greet has effects. Give it a mock, or list it under "real".
      ✖ misfit
          A mock does not fit its step.
          each[0].greet.stdot: Unknown key "stdot". Did you mean "stdout"?

    0 cases passed, 3 failed.
    `),
  );
});

test("a test that names no such step or output is invalid, and finding no test is no success", async () => {
  const { stdout, exitCode } = await runCases("- {name: stale, mocks: {gret: {}}, expect: [outputs.siad == 1]}");
  expect([exitCode, stdout]).toEqual([2, expect.stringMatching(/:3:25: .*Did you mean "greet"\?[\s\S]*"said"\?/)]);
  expect((await sandbox().flow(["test"])).exitCode).toBe(2);
});

test("a mock with an index on the wrong step is invalid, since it would never answer", async () => {
  const { stdout, exitCode } = await runCases(`
    - {name: misplaced, mocks: {"each.greet[1]": {exit_code: 1}, "each[0][1]": {}, ask: {}}, expect: ["true"]}`);
  expect([exitCode, stdout.match(/\S+(?= can match no step)/g)]).toEqual([2, ['"each.greet[1]"', '"each[0][1]"']]);
});

test("a workflow stands for its test, where a case has inputs as typed and may run what the file mocks", async () => {
  const box = withWorkflow("", {
    ".flow/workflows/sub.yaml": SUB,
    ".flow/workflows/sub.test.yaml": `
      workflow: ./sub.yaml
      mocks: {greet: {stdout: hi}}
      cases: [{name: real, inputs: {name: 1.10}, real: [greet], expect: [outputs.said == "real"]}]`,
  });
  for (const name of ["sub", ".flow/workflows/sub.yaml"]) expect((await box.flow(["test", name])).exitCode).toBe(0);
  expect(box.ran()).toEqual(["1.10", "1.10"]);
});

test("--from-run prints a test that passes without the run, and notices a change", async () => {
  const box = withWorkflow(OUTER, { "sub.yaml": SUB });
  await box.run("--names", "a,b");
  await box.flow(["approve"]);
  box.write({ "w.test.yaml": (await box.flow(["test", "--from-run"])).stdout });
  expect(box.read("w.test.yaml")).not.toContain(box.root);
  expect([(await box.flow(["test"])).exitCode, box.ran().length]).toEqual([0, 2]);
  box.write({ "w.yaml": `${dedent(OUTER)}\nfinally: [{assert: false}]` });
  expect((await box.flow(["test"])).exitCode).toBe(1);
});

const shipped = readdirSync(join(ROOT, "workflows"), { recursive: true }).filter((file) =>
  /(?<!\.test)\.yaml$/.test(file),
);

test.for(shipped)("the shipped %s passes its own test", async (file) => {
  const { json } = await sandbox().flow([
    "test",
    "--json",
    join(ROOT, "workflows", file.replace(".yaml", ".test.yaml")),
  ]);
  expect(json.cases.filter(({ status }) => status !== "passed")).toEqual([]);
  expect(json.cases.length).toBeGreaterThan(0);
});

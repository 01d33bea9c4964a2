import { describe, expect, test } from "vitest";
import { statuses } from "../rig/sandbox.ts";
import { runYaml, withWorkflow } from "../rig/workflow.ts";

const plugin = (body) => ({
  ".flow/steps/acme.do.mjs": `export default {
    name: "acme.do", description: "A test",
    input: {type: "object", additionalProperties: false, properties: {n: {type: "integer", default: 2}}},
    output: {type: "object", additionalProperties: false, properties: {twice: {type: "integer"}}},
    ${body}}`,
});
const USES = "{steps: [{id: a, uses: acme.do, retry: 1}], outputs: {twice: steps.a.twice}}";

test("a plugin in TypeScript imports defineStep and its own files, and only a named one is loaded", async () => {
  const { outputs, error } = await runYaml(USES, {
    ".flow/steps/unused.mjs": "throw new Error('loaded')",
    ".flow/steps/lib/double.ts": "export const double = (n: number): number => n * 2;",
    ".flow/steps/acme.do.ts": `
      import { defineStep } from "flowmux";
      import { double } from "./lib/double.ts";
      export default defineStep({
        name: "acme.do",
        description: "A test",
        input: { type: "object" },
        output: { type: "object", properties: { twice: { type: "integer" } } },
        async run(_, { exec }) {
          const { stdout }: { stdout: string } = await exec("echo", ["21"]);
          return { twice: double(Number(stdout)) };
        },
      });`,
  });
  expect([error, outputs]).toEqual([null, { twice: 42 }]);
});

test.for([
  ["return {twice: n * 2}", "passed", undefined, 1, 4],
  ["c.fail({message: 'no', fields: {twice: 1}})", "failed", "step_failed", 2, 1],
  ["c.error({code: 'acme_down', message: 'down', permanent: true})", "error", "acme_down", 1, null],
  ["throw new TypeError('a bug')", "error", "step_crashed", 2, null],
  ["return {twice: 'four'}", "error", "invalid_output", 2, "four"],
])("a plugin that does `%s` ends as %s", async ([body, ...expected]) => {
  const { status, error, steps, outputs } = await runYaml(USES, plugin(`run({n}, c) { ${body} }`));
  expect([status, error?.code, steps[0].attempts, outputs.twice]).toEqual(expected);
});

test("its input schema is enforced on values that only the run knows", async () => {
  const { error } = await runYaml(
    `
    steps:
      - {id: a, run: echo 1.5, with: {schema: {}}}
      - {uses: acme.do, with: {n: "{{steps.a.data}}"}}`,
    plugin("run: () => ({})"),
  );
  expect(error).toMatchObject({ code: "invalid_input", message: expect.stringContaining("a whole number, not 1.5") });
});

test("its folder is kept across attempts and resumes, and its log and activity are shown", async () => {
  const box = withWorkflow(
    USES,
    plugin(`async run(_, c) {
      const { stdout } = await c.exec("sh", ["-c", "echo >> count; wc -l < count"], {cwd: c.dir});
      c.log("call " + stdout.trim());
      c.emit("counting");
      return Number(stdout) < 3 ? c.fail({message: "again"}) : {twice: Number(stdout)};
    }`),
  );
  expect((await box.run()).stderr).toMatch(/a counting[\s\S]*│ call 2/);
  expect((await box.flow(["resume"])).json.outputs.twice).toBe(3);
});

test("one that ignores its signal does not outlast its timeout", async () => {
  const { error } = await runYaml(
    "steps: [{uses: acme.do}]",
    plugin("timeout: '50ms', run: () => new Promise((resolve) => setTimeout(resolve, 600_000))"),
  );
  expect(error.code).toBe("timeout");
});

test("one that prints cannot spoil the result on standard output", async () => {
  const box = withWorkflow(USES, plugin("run() { console.log('debugging'); return {twice: 1} }"));
  const { json, stderr } = await box.run();
  expect([json.outputs.twice, stderr]).toEqual([1, expect.stringContaining("debugging")]);
});

test("one that throws outside its run is an error, never a failure or a success", async () => {
  const box = withWorkflow(
    "{steps: [{uses: acme.do}, {run: sleep 600}], finally: [{run: log clean}]}",
    plugin("run() { setImmediate(() => { throw new Error('a stray bug') }) }"),
  );
  const { exitCode, json } = await box.run();
  expect([exitCode, json.error.message, box.ran()]).toEqual([2, expect.stringContaining("a stray bug"), ["clean"]]);
});

describe("budgets", () => {
  const spender = plugin(`spends: true, async run({n}, c) {
    await c.exec("log", ["spent"]);
    c.spend({input_tokens: 60, output_tokens: 40, cost_usd: n === 0 ? null : 0.4});
  }`);

  test("a spent budget refuses the next spender, is never tolerated, and holds across resumes", async () => {
    const box = withWorkflow(
      `
      budget: {usd: 1}
      steps:
        - {id: each, for_each: [1, 2, 3, 4, 5], concurrency: 1, uses: acme.do, retry: 2, continue_on_error: true}
        - {id: after, run: log after}`,
      spender,
    );
    const first = await box.run();
    expect([first.exitCode, first.json.error.code, first.json.usage.cost_usd]).toEqual([2, "budget_exceeded", 1.2]);
    expect(statuses(first.json).after).toBe("pending");
    expect([(await box.flow(["resume"])).json.error.code, box.ran().length]).toEqual(["budget_exceeded", 3]);
    const { json } = await box.flow(["resume", "--budget-usd", "5"]);
    expect([json.status, box.ran().length]).toEqual(["passed", 6]);
    expect(json.usage).toEqual({ input_tokens: 300, output_tokens: 200, cost_usd: 2, cost_complete: true });
  });

  test("tokens count where the cost is unknown, and an unknown cost is not zero", async () => {
    const workflow = "steps: [{for_each: [1, 2, 3], concurrency: 1, uses: acme.do, with: {n: 0}}]";
    const { error, usage } = await runYaml(workflow, spender, ["--budget-tokens", "150"]);
    expect(error.code).toBe("budget_exceeded");
    expect(usage).toEqual({ input_tokens: 120, output_tokens: 80, cost_usd: null, cost_complete: false });
  });
});

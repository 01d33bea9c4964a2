import { expect, test } from "vitest";
import { withWorkflow } from "../rig/workflow.ts";

const WORKFLOW = `
  description: Echoes its inputs.
  inputs:
    goal: {description: What to build}
    plan_tasks: {type: array, items: {type: string}, default: []}
    count: {type: integer, default: 1, minimum: 1}
    solo: {type: boolean, default: true}
    extra: {type: object, required: false}
    quiet: {required: false}
  steps: [{run: log ran}]
  outputs: {inputs: inputs}`;

const inputsOf = async (done) => (await done).json.outputs.inputs;

test("each input is a flag of its type", async () => {
  const words = ["--goal", "--json", "--plan-tasks", "1.1,1.10", "--plan-tasks", "a, b", "--count=3", "--no-solo"];
  expect(await inputsOf(withWorkflow(WORKFLOW).run(...words, "--extra", '{"k": [1]}'))).toEqual({
    goal: "--json",
    plan_tasks: ["1.1", "1.10", "a, b"],
    count: 3,
    solo: false,
    extra: { k: [1] },
    quiet: null,
  });
});

test("after the workflow's name an input wins over flow's flag, and before it the flag is flow's", async () => {
  const done = withWorkflow(WORKFLOW).flow(["run", "--quiet", "w.yaml", "--goal", "g", "--quiet", "please"]);
  expect([(await inputsOf(done)).quiet, (await done).stderr]).toEqual(["please", ""]);
});

test("flags win over --inputs, that over the project's config, and that over the user's, key by key", async () => {
  const box = withWorkflow(WORKFLOW, {
    "../home/.config/flow/config.yaml": "inputs: {w: {goal: user, count: 2, solo: false, quiet: user}}",
    ".flow/config.yaml": "inputs: {w: {goal: project, count: 3, quiet: 1.10}}",
  });
  const done = box.flow(["run", "w.yaml", "--inputs", "-", "--goal", "flag"], { stdin: "goal: file\ncount: 4" });
  expect(await inputsOf(done)).toMatchObject({ goal: "flag", count: 4, quiet: "1.10", solo: false });
});

test("the config's defaults also reach a sub-workflow", async () => {
  const box = withWorkflow("steps: [{workflow: inner}]", {
    ".flow/workflows/inner.yml": "{inputs: {word: {}}, steps: [{run: 'log {{inputs.word}}'}]}",
    ".flow/config.yaml": "inputs: {inner: {word: configured}}",
  });
  await box.run();
  expect(box.ran()).toEqual(["configured"]);
});

test.for([
  [[], 'The input "goal" is required. Give it as --goal.'],
  [["--gaol", "g"], "Did you mean --goal?"],
  [["--goal", "g", "--count", "0"], '"count" must be >= 1'],
  [["--goal", "g", "--count", "many"], '"count" must be a whole number, not "many"'],
  [["--goal", "g", "--extra", "{k}"], "--extra takes JSON"],
  [["--goal", "two", "words"], 'unexpected "words"'],
  [["--goal", "g", "--inputs", "missing.json"], "there is no such file"],
  [["--goal", "g", "--format", "sarif"], 'no report "sarif"'],
  [["--goal", "g", "--report", "json=w.yaml/out"], "Cannot write a report"],
  [["--goal", "g", "--budget-usd", "lots"], "a number such as 2.50"],
])("%j is refused before anything runs", async ([words, message]) => {
  const box = withWorkflow(WORKFLOW);
  const { exitCode, json, stderr } = await box.run(...words);
  expect([exitCode, json.status, json.error.code, box.ran()]).toEqual([2, "error", "invalid_input", []]);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("--help lists the workflow's inputs", async () => {
  const { stdout, exitCode } = await withWorkflow(WORKFLOW).run("--help");
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/Echoes its inputs\.[\s\S]*--goal <text> +What to build \(required\)/);
});

test("wrong usage exits 2", async () => {
  const box = withWorkflow(WORKFLOW);
  for (const words of [[], ["rnu"], ["run"], ["run", "revew"], ["show", "--nope"]]) {
    expect([words, (await box.flow(words)).exitCode]).toEqual([words, 2]);
  }
});

test("a list of numbers may be JSON, however short", async () => {
  const box = withWorkflow(`
    inputs: {sizes: {type: array, items: {type: number}}}
    steps: [{assert: true}]
    outputs: {sizes: inputs.sizes}`);
  expect((await box.run("--sizes", "[1]", "--sizes", "[-2, 0.5]")).json.outputs.sizes).toEqual([1, -2, 0.5]);
});

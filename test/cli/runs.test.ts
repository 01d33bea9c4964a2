import { expect, test } from "vitest";
import { isAlive, withPuppets } from "../rig/puppet.ts";
import { withWorkflow } from "../rig/workflow.ts";

test("flow runs lists a project's runs newest first, from any of its worktrees, and --all lists everyone's", async () => {
  const box = withWorkflow("{inputs: {code: {}}, steps: [{run: 'exit {{inputs.code}}'}]}", { "../other/file": "" });
  box.commit();
  box.git("worktree", "add", "-q", "../tree");
  const first = (await box.run("--code", "0")).json.run;
  const second = (await box.flow(["run", "w.yaml", "--code", "1"], { cwd: "../tree" })).json.run;
  const started = expect.stringMatching(/^\d{4}-.*Z$/);
  expect((await box.flow(["runs", "--json"])).json).toEqual([
    { run: second, workflow: "w", status: "failed", started },
    { run: first, workflow: "w", status: "passed", started },
  ]);
  expect((await box.flow(["runs", "--json"], { cwd: "../other" })).json).toEqual([]);
  expect((await box.flow(["runs", "--all"], { cwd: "../other" })).stdout).toMatch(/^RUN .*\n.* failed .*\n.* passed /);

  expect((await box.flow(["show", first.slice(0, -1)])).json.run).toBe(first);
  expect((await box.flow(["show", "2"])).stderr).toContain("Give more of the id");
  expect((await box.flow(["wait", second])).exitCode).toBe(1);
});

test("a detached run outlives its caller, and is followed with logs and wait", async () => {
  const box = withWorkflow("steps: [{id: a, run: puppet a}, {id: b, run: echo second >&2}]");
  const puppets = withPuppets(box);
  const id = (await box.run("--detach")).stdout.trim();
  const a = await puppets.next("a");
  expect((await box.flow(["show", id])).json.status).toBe("running");

  const [logs, waiting] = [box.start(["logs", "--follow"]), box.flow(["wait", id])];
  a.print("first\n");
  await logs.printed(/first/, "stdout");
  a.exit(0, "no newline");
  expect((await waiting).json.status).toBe("passed");
  expect((await logs.done).stdout).toBe("a | first\na | no newline\nb | second\n");
  expect((await box.flow(["logs", "b"])).stdout).toBe("second\n");
  expect((await box.flow(["logs", id, "b", "--json"])).json).toEqual({ path: "b", stream: "stderr", text: "second" });
});

test("a run detached by a step outlives that step's run", async () => {
  const box = withWorkflow("steps: [{run: flow run inner.yaml --detach}]", {
    "inner.yaml": "steps: [{run: puppet a}]",
  });
  const puppets = withPuppets(box);
  await box.run();
  const waiting = box.flow(["wait"]);
  (await puppets.next("a")).exit();
  expect((await waiting).json).toMatchObject({ workflow: "inner", status: "passed" });
});

test("bad inputs refuse a detached run at once", async () => {
  const { exitCode, json } = await withWorkflow("{inputs: {goal: {}}, steps: []}").run("--detach");
  expect([exitCode, json.error.code]).toEqual([2, "invalid_input"]);
});

test("flow cancel stops a live run and waits for its clean-up", async () => {
  const box = withWorkflow("{steps: [{run: puppet a}], finally: [{run: log clean}]}");
  const puppets = withPuppets(box);
  const done = box.run();
  const a = await puppets.next("a");
  const cancelled = await box.flow(["cancel"]);
  expect([cancelled.exitCode, cancelled.json.status, box.ran(), isAlive(a.pid)]).toEqual([
    0,
    "cancelled",
    ["clean"],
    false,
  ]);
  expect((await done).exitCode).toBe(143);
});

test("flow wait reports a run whose process died, and does not hang", async () => {
  const box = withWorkflow("steps: [{run: puppet a}]");
  const puppets = withPuppets(box);
  const flow = box.start(["run", "w.yaml"]);
  await puppets.next("a");
  const waiting = box.flow(["wait"]);
  flow.kill("SIGKILL");
  const { json, exitCode, stderr } = await waiting;
  expect([json.status, exitCode, stderr]).toEqual(["interrupted", 2, expect.stringContaining("flow resume")]);
});

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { isAlive, withPuppets } from "../rig/puppet.ts";
import { statuses } from "../rig/sandbox.ts";
import { withWorkflow } from "../rig/workflow.ts";

const TREE = "puppet escaped --stubborn --escape; puppet grandchild --stubborn & puppet child";

async function startTree() {
  const box = withWorkflow(`
    steps: [{id: a, run: "${TREE}"}, {id: b, run: log b}]
    finally: [{id: clean, run: "log clean {{run.status}}"}]`);
  const puppets = withPuppets(box);
  const flow = box.start(["run", "w.yaml"]);
  const tree = await Promise.all(["escaped", "grandchild", "child"].map(puppets.next));
  return { box, flow, tree };
}

test.for([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGHUP", 129],
])("%s stops the whole tree, even what ignores SIGTERM or left the group, and cleans up", async ([signal, code]) => {
  const { box, flow, tree } = await startTree();
  flow.kill(signal);
  const { json, exitCode } = await flow.done;
  expect([exitCode, json.status, box.ran()]).toEqual([code, "cancelled", ["clean cancelled"]]);
  expect(statuses(json)).toEqual({ a: "cancelled", b: "pending", "finally.clean": "passed" });
  expect(tree.filter(({ pid }) => isAlive(pid))).toEqual([]);
});

test("a timeout stops the whole tree before the next step starts", async () => {
  const box = withWorkflow(`
    steps:
      - id: a
        timeout: 300ms
        continue_on_error: true
        run: (trap '' TERM; exec sleep 600) & echo $!; wait
      - run: "! ps -o stat= -p {{steps.a.stdout}} | grep -v Z"`);
  expect(statuses((await box.run()).json)).toEqual({ a: "error", "#2": "passed" });
});

test("kill -9 of flow leaves no process and no temporary file, and the run is interrupted", async () => {
  const { box, flow, tree } = await startTree();
  flow.kill("SIGKILL");
  await Promise.all(tree.map(({ gone }) => gone));
  await expect.poll(() => readdirSync(box.env.TMPDIR), { timeout: 30_000 }).toEqual([]);
  const { json } = await box.flow(["show"]);
  expect([json.status, statuses(json)]).toEqual(["interrupted", { a: "interrupted" }]);
});

test("a second signal stops the clean-up", async () => {
  const box = withWorkflow("{steps: [{run: puppet a}], finally: [{run: puppet clean}, {run: log last}]}");
  const puppets = withPuppets(box);
  const flow = box.start(["run", "w.yaml"]);
  await puppets.next("a");
  flow.kill("SIGINT");
  await puppets.next("clean");
  flow.kill("SIGINT");
  expect([(await flow.done).exitCode, box.ran()]).toEqual([130, []]);
});

test("a process left in the background serves later steps, and ends with the run", async () => {
  const box = withWorkflow("steps: [{run: puppet server &}, {run: puppet client}]");
  const puppets = withPuppets(box);
  const done = box.run();
  const [server, client] = await Promise.all(["server", "client"].map(puppets.next));
  expect(isAlive(server.pid)).toBe(true);
  client.exit();
  expect([(await done).exitCode, isAlive(server.pid)]).toEqual([0, false]);
});

test("a retry first stops what the failed attempt left running", async () => {
  const box = withWorkflow("steps: [{run: puppet server & puppet client, retry: 1}]");
  const puppets = withPuppets(box);
  const done = box.run();
  const server = await puppets.next("server");
  (await puppets.next("client")).exit(1);
  const second = await puppets.next("client");
  expect(isAlive(server.pid)).toBe(false);
  second.exit();
  expect((await done).exitCode).toBe(0);
});

test("the sweep leaves another run's processes alone", async () => {
  const box = withWorkflow("{inputs: {name: {}}, steps: [{run: 'puppet {{inputs.name}}'}]}");
  const puppets = withPuppets(box);
  const [one, two] = ["one", "two"].map((name) => box.start(["run", "w.yaml", "--name", name]));
  const [, kept] = await Promise.all(["one", "two"].map(puppets.next));
  one.kill("SIGINT");
  await one.done;
  kept.exit();
  expect((await two.done).exitCode).toBe(0);
});

test("nothing hangs when flow's standard input is a pipe that never closes", async () => {
  const box = withWorkflow("steps: [{run: cat}, {approval: Go on?}]");
  const { exitCode } = await box.flow(["run", "w.yaml"], { stdin: "open" });
  expect(exitCode).toBe(3);
});

test("a run goes on to its end when nobody reads its output any more", async () => {
  const box = withWorkflow("steps: [{run: puppet a}, {run: log b}]");
  const puppets = withPuppets(box);
  const flow = box.start(["run", "w.yaml"]);
  const a = await puppets.next("a");
  flow.child.stderr.destroy();
  flow.child.stdout.destroy();
  a.exit();
  expect([(await flow.done).exitCode, box.ran()]).toEqual([0, ["b"]]);
});

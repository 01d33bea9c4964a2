import { expect, test } from "vitest";
import { withPuppets } from "../rig/puppet.ts";
import { statuses } from "../rig/sandbox.ts";
import { withWorkflow } from "../rig/workflow.ts";

test("with no terminal the other branches finish, the run waits, and nothing finished runs again", async () => {
  const box = withWorkflow(`
    steps:
      - {id: lost, run: [no-such-program], continue_on_error: true}
      - {id: build, run: log build; echo v2}
      - {id: ask, approval: "Ship {{steps.build.stdout}}?"}
      - {id: ship, run: "log ship {{steps.ask.comment}}"}
      - {id: apart, needs: [], run: "true"}
    finally: [{id: clean, run: log clean}]`);
  const { json, exitCode, stderr } = await box.run();
  expect([exitCode, json.status, json.waiting]).toEqual([3, "waiting", [{ path: "ask", message: "Ship v2?" }]]);
  expect(statuses(json)).toMatchObject({ apart: "passed", ship: "pending", "finally.clean": "pending" });
  expect(stderr).toContain(`flow approve ${json.run}`);

  const approved = await box.flow(["approve", "--comment", "today"]);
  expect([approved.exitCode, approved.json.steps[0].reused]).toEqual([0, true]);
  expect(box.ran()).toEqual(["build", "ship today", "clean"]);
  expect(await box.flow(["approve"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("open question") });
});

test("a rejection fails the run", async () => {
  const box = withWorkflow("steps: [{id: ask, approval: Ship?}, {run: log ship}]");
  await box.run();
  const { json, exitCode } = await box.flow(["approve", "--reject", "--comment", "not yet"]);
  expect([exitCode, json.error, box.ran()]).toEqual([
    1,
    { code: "rejected", message: "Rejected: not yet", step: "ask" },
    [],
  ]);
});

test("work that is rejected is redone in a loop, and the checks run again before the next question", async () => {
  const box = withWorkflow(`
    steps:
      - id: loop
        repeat: {until: steps.ask.approved, max: 3}
        steps:
          - run: log work {{default round.previous.ask.comment "afresh"}}
          - run: log checks
          - {id: ask, approval: Good?}`);
  await box.run();
  const rejected = await box.flow(["approve", "--reject", "--comment", "shorter"]);
  expect([rejected.exitCode, rejected.json.waiting[0].path]).toEqual([3, "loop[1].ask"]);
  expect(box.ran()).toEqual(["work afresh", "checks", "work shorter", "checks"]);
  expect([(await box.flow(["approve"])).exitCode, box.ran().length]).toEqual([0, 4]);
});

test("in a fan-out each element has its own question, and flow approve never guesses", async () => {
  const box = withWorkflow(`
    concurrency: 1
    steps:
      - id: each
        for_each: [a, b]
        steps: [{id: ask, approval: "Ship {{item}}?"}, {run: "log {{item}}"}]`);
  expect((await box.run()).json.waiting.map(({ path }) => path)).toEqual(["each[0].ask", "each[1].ask"]);
  const unsure = await box.flow(["approve"]);
  expect([unsure.exitCode, unsure.stderr]).toEqual([2, expect.stringMatching(/each\[0\].ask: Ship a\?\n.*Ship b\?/)]);
  expect([(await box.flow(["approve", "--step", "each[1].ask"])).exitCode, box.ran()]).toEqual([3, ["b"]]);
  expect([(await box.flow(["approve", "--reject"])).exitCode, box.ran()]).toEqual([1, ["b"]]);
});

test("a question is answered while the run is still live", async () => {
  const box = withWorkflow("steps: [{id: ask, approval: Go?}, {run: puppet after}, {needs: [], run: puppet other}]");
  const puppets = withPuppets(box);
  const flow = box.start(["run", "w.yaml"]);
  await flow.printed(/asks: Go\?/);
  expect((await box.flow(["approve"])).exitCode).toBe(0);
  for (const name of ["after", "other"]) (await puppets.next(name)).exit();
  expect((await flow.done).exitCode).toBe(0);
});

test("waiting counts against no timeout", async () => {
  const box = withWorkflow(`
    steps:
      - {id: group, timeout: 200ms, steps: [{approval: Go?}]}
      - {id: clock, needs: [], run: sleep 600, timeout: 600ms, continue_on_error: true}`);
  expect(statuses((await box.run()).json)).toMatchObject({ group: "waiting", clock: "error" });
});

test("an answer is not carried over to work that was redone", async () => {
  const box = withWorkflow("steps: [{id: work, run: log work}, {approval: Good?}, {run: log ship}]");
  await box.run();
  await box.flow(["approve"]);
  expect((await box.flow(["resume", "--from", "work"])).exitCode).toBe(3);
  expect(box.ran()).toEqual(["work", "ship", "work"]);
});

test("cancelling a waiting run cleans up and closes its question", async () => {
  const box = withWorkflow("{steps: [{approval: Go?}], finally: [{run: log clean}]}");
  await box.run();
  expect([(await box.flow(["cancel"])).json.status, box.ran()]).toEqual(["cancelled", ["clean"]]);
  expect((await box.flow(["approve"])).exitCode).toBe(2);
});

test("a group's retries are counted across its questions, and only a resume grants more", async () => {
  const box = withWorkflow(`
    steps:
      - id: release
        retry: 1
        steps: [{id: ask, approval: Ship?}, {run: log ship; false}]`);
  await box.run();
  expect((await box.flow(["approve"])).json.status).toBe("waiting");
  const { json } = await box.flow(["approve"]);
  expect([json.status, json.steps[0].attempts, box.ran()]).toEqual(["failed", 2, ["ship", "ship"]]);
  expect((await box.flow(["resume"])).json.status).toBe("waiting");
});

test("an answer does not revive a group that timed out", async () => {
  const box = withWorkflow(`
    steps:
      - id: checks
        timeout: 2s
        continue_on_error: true
        steps:
          - {id: inner, steps: [{id: slow, run: test -f quick || sleep 60, continue_on_error: true}, {id: next, run: log next}]}
          - {id: poll, needs: [], run: test -f quick, repeat: {until: steps.poll.exit_code == 0, max: 2, delay: 1h}}
        finally: [{run: log clean}]
      - {id: ask, approval: "The checks are {{steps.checks.status}}. Ship?"}
      - {id: ship, run: "log ship {{steps.checks.status}}"}`);
  const before = statuses((await box.run()).json);
  box.write({ quick: "" });
  const { json } = await box.flow(["approve"]);
  expect(statuses(json)).toEqual({ ...before, ask: "passed", ship: "passed" });
  expect([json.status, box.ran()]).toEqual(["passed", ["clean", "ship error"]]);
});

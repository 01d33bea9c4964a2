import { cpSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../rig/sandbox.ts";
import { withWorkflow } from "../rig/workflow.ts";

// Never record this again: it stands for the runs that people have on disk.
const FIXTURE = join(ROOT, "test/fixtures/v1/run");

test("a run and a config of version 1 open whole, and the run resumes without repeating a step", async () => {
  const box = withWorkflow("steps: []");
  const runs = dirname((await box.run()).json.dir);
  cpSync(join(FIXTURE, "project"), box.dir, { recursive: true });
  cpSync(join(FIXTURE, "runs"), runs, { recursive: true });
  const [id] = readdirSync(join(FIXTURE, "runs"));
  const journal = join(runs, id, "journal.jsonl");
  const paths = { RUNS: runs, ROOT: box.root, FLOW: ROOT };
  box.write({ [journal]: box.read(journal).replace(/@(RUNS|ROOT|FLOW)@/g, (_, name) => paths[name]) });

  expect((await box.flow(["config", "--json"])).json.settings).toHaveLength(4);
  rmSync(box.path(".flow"), { recursive: true });
  expect((await box.flow(["runs", "--json"])).json).toContainEqual(
    expect.objectContaining({ run: id, status: "waiting" }),
  );
  expect((await box.flow(["show", id])).json.waiting).toEqual([{ path: "ask", message: "Publish 2.0?" }]);
  expect((await box.flow(["logs", id, "build[0].make"])).stdout).toBe("app-linux\n");
  expect((await box.flow(["approve", id])).exitCode).toBe(0);
  expect(box.ran()).toEqual(["publish app-mac", "clean"]);
});

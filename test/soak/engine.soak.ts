import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createKiller, SEED } from "../rig/killer.ts";
import { randomWorkflows } from "../rig/random-workflow.ts";
import { statuses } from "../rig/sandbox.ts";
import { withWorkflow } from "../rig/workflow.ts";

const KILLS = 60;
const comparable = (outputs) => JSON.stringify(outputs, (key, value) => (key.endsWith("_file") ? undefined : value));

test("random workflows survive kill -9 at any moment", async () => {
  const killer = createKiller();
  for (const workflow of randomWorkflows(SEED, 200)) {
    if (killer.kills >= KILLS) break;
    const box = withWorkflow(JSON.stringify(workflow));
    const started = Date.now();
    const whole = (await box.run()).json;
    const { json } = await killer.run(box, ["run", "w.yaml"], { withinMs: Date.now() - started });
    expect([statuses(json), comparable(json.outputs)]).toEqual([statuses(whole), comparable(whole.outputs)]);

    const events = readFileSync(join(json.dir, "journal.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
    const finished = events.filter(({ fields }) => fields?.stdout).map(({ path }) => path);
    expect(finished).toEqual([...new Set(finished)]);
  }
  expect(killer.kills).toBeGreaterThanOrEqual(KILLS);
  console.log(`engine: ${killer.kills} kills`);
});

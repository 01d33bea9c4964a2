import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { randomWorkflows } from "../rig/random-workflow.ts";
import { ROOT, statuses } from "../rig/sandbox.ts";
import { withWorkflow } from "../rig/workflow.ts";

const SEED = Number(process.env.SEED ?? 1);
const COUNT = Number(process.env.CASES ?? 12);
const KILLED_AT_EVENT = `
  import { runWorkflow } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
  let left = Number(process.argv[1]);
  await runWorkflow("w.yaml", { onEvent: () => left-- === 0 && process.kill(process.pid, "SIGKILL") });`;

const eventsOf = (dir) => readFileSync(join(dir, "journal.jsonl"), "utf8").trim().split("\n").slice(1).map(JSON.parse);
const comparable = (outputs) => JSON.stringify(outputs, (key, value) => (key.endsWith("_file") ? undefined : value), 1);
const percents = fc.sample(fc.noBias(fc.nat(99)), { seed: SEED, numRuns: COUNT });

test.for(randomWorkflows(SEED, COUNT).map((workflow, index) => [index, percents[index], workflow]))(
  "random workflow %i, killed %i percent through its journal, resumes to the same end and repeats no finished step",
  async ([, percent, workflow]) => {
    const box = withWorkflow(JSON.stringify(workflow));
    const whole = (await box.run()).json;
    expect(whole.error).toBe(null);
    const everyCommand = box.ran().sort();

    const position = Math.floor((eventsOf(whole.dir).length * percent) / 100);
    box.write({ "../ran": "" });
    const killed = await box.flow(["--input-type=module", "-e", KILLED_AT_EVENT, `${position}`], { program: "node" });
    expect(killed.signal).toBe("SIGKILL");
    const finished = eventsOf((await box.flow(["show"])).json.dir).flatMap(({ fields }) => fields?.stdout ?? []);

    const resumed = (await box.flow(["resume"])).json;
    expect(resumed.run).not.toBe(whole.run);
    expect([statuses(resumed), comparable(resumed.outputs)]).toEqual([statuses(whole), comparable(whole.outputs)]);
    expect([...new Set(box.ran())].sort()).toEqual(everyCommand);
    expect(
      box
        .ran()
        .filter((line) => finished.includes(line))
        .sort(),
    ).toEqual(finished.sort());
  },
);

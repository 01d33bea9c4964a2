import { existsSync } from "node:fs";
import { join } from "node:path";
import { InvalidError } from "../../engine/diagnostics.ts";
import { invalidInput } from "../../engine/errors.ts";
import { readSource, type Source } from "../../engine/source.ts";
import type { StepContext } from "../../engine/step-type.ts";
import { suggest } from "../../engine/text.ts";
import { loadYaml } from "../../engine/yaml/load.ts";
import { projectDirAt } from "../../tools/project/dir.ts";
import { type Worker, workerAt } from "../../tools/workers/store.ts";
import { faultsOf } from "./faults.ts";
import { PLAN_VERSION, planSchema, type Task, toTask, type WrittenTask } from "./task.ts";

export interface Plan {
  source: Source;
  goal: string | null;
  tasks: Task[];
}

/** There is one plan for all workers: the one in the checkout that they were spawned from. */
export function planFile({ cwd }: StepContext, worker: Worker | null | undefined = workerAt(cwd)): string {
  return join(worker?.home ?? projectDirAt(cwd), ".flow", "plan.yaml");
}

/** Null if there is none. One with faults is an error that points at them. */
export async function readPlan(file: string): Promise<Plan | null> {
  if (!existsSync(file)) return null;
  const source = readSource(file);
  type Written = { version?: number; goal?: string | null; tasks: WrittenTask[] };
  const {
    version = PLAN_VERSION,
    goal = null,
    tasks: written,
  } = (await loadYaml(source.text, file, planSchema)) as Written;
  if (version > PLAN_VERSION) throw invalidInput(`${file} is of version ${version}, from a newer flow. Upgrade flow.`);
  const tasks = written.map(toTask);
  const faults = faultsOf(tasks).map(({ pointer, message }) => ({
    place: { source, pointer: ["tasks", ...pointer] },
    message,
  }));
  if (faults.length > 0) throw new InvalidError("invalid_input", faults);
  return { source, goal, tasks };
}

export async function requirePlan(file: string): Promise<Plan> {
  const plan = await readPlan(file);
  if (!plan) throw invalidInput(`There is no plan at ${file}. Make one with: flow run plan --goal "…"`);
  return plan;
}

/** The tasks of these ids, if no other branch has them. */
export function freeTasks({ tasks }: Plan, ids: string[], branch: string): Task[] {
  return [...new Set(ids)].map((id) => {
    const task = tasks.find((each) => each.id === id);
    if (!task)
      throw invalidInput(
        `The plan has no task "${id}". ${suggest(
          id,
          tasks.map((each) => each.id),
        )}`,
      );
    if (task.status === "merged") throw invalidInput(`Task ${id} is merged already.`);
    if (task.status !== "queued" && task.branch !== branch) {
      throw invalidInput(
        `Task ${id} is taken by ${task.branch ?? "someone"}. Tear that worker down, or set its status to queued.`,
      );
    }
    return task;
  });
}

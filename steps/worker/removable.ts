import { invalidInput } from "../../engine/errors.ts";
import type { StepContext } from "../../engine/step-type.ts";
import { isInItsRun } from "../../tools/workers/activity.ts";
import { type Worker, workerAt } from "../../tools/workers/store.ts";

export function requireRemovable(worker: Worker, context: StepContext): void {
  requireOutside(worker, context);
  const { branch, run } = worker;
  if (run.id !== context.run.id && isInItsRun(worker)) {
    context.error({
      code: "busy",
      message: `A run is still at work in ${branch}. Wait, or stop it: flow cancel ${run.id}`,
    });
  }
}

/** Removing a worker takes away the folder, and the terminal, of whatever runs in it. */
export function requireOutside({ branch, home }: Worker, { cwd }: StepContext): void {
  if (workerAt(cwd)?.branch === branch) {
    throw invalidInput(`This would remove the worktree of ${branch}, in which it runs. Run it from ${home}.`);
  }
}

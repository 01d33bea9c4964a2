import { setImmediate as nextTurn } from "node:timers/promises";
import { digest } from "../hash.ts";
import type { Execution } from "../record/history.ts";
import type { Step } from "../workflow/model.ts";
import { runAttempts } from "./attempts.ts";
import { withLargeFields } from "./fields.ts";
import { type Frame, isOnlyUnwinding } from "./frame.ts";
import { cancellation, type Outcome, stopped } from "./outcome.ts";
import { identify, kindOf, leavePending, reportStep, reportUnstarted } from "./report-step.ts";

/** A step that does work itself: its recorded ending is reused if it stands, and otherwise it runs. */
export async function runInnermost(step: Step, frame: Frame): Promise<Outcome> {
  const outcome = reuse(step, frame) ?? (await runWhenFree(step, frame));
  const { action } = step;
  return action.kind === "call" ? { ...outcome, fields: withLargeFields(outcome.fields, action.output) } : outcome;
}

function reuse(step: Step, frame: Frame): Outcome | undefined {
  const { runner, path, basis } = frame;
  const execution = runner.history.execution(path, basis);
  if (execution?.ending && stands(execution.ending, frame)) {
    const { status, error, fields = {}, attempts, duration_ms } = execution.ending;
    const identity = identify(step, kindOf(step), frame);
    runner.emit({ type: "step.finished", ...identity, status, error, attempts, duration_ms, reused: true });
    return { status, error, fields, cause: error ? path : undefined, ...startedAt(execution.sequence, basis) };
  }
  if (runner.isRehearsal) runner.stop(cancellation("the first step that has to run"));
  else if (!isOnlyUnwinding(frame)) return undefined;
  const cancelled = reportUnstarted(step, frame, { ...stopped(cancellation()), fields: {} });
  return { ...cancelled, ...startedAt(execution?.sequence ?? 0, basis) };
}

function stands({ status, error }: NonNullable<Execution["ending"]>, frame: Frame): boolean {
  if (frame.mustRerun || status === "waiting" || status === "cancelled") return false;
  if (status === "passed") return true;
  if (frame.runner.purpose === "resume") return status === "failed" && frame.toleratesFailure;
  // After `flow approve` or `flow cancel`, nothing that finished runs again.
  return error?.code !== "budget_exceeded";
}

async function runWhenFree(step: Step, frame: Frame): Promise<Outcome> {
  const { runner, lifetime, basis } = frame;
  // Steps that need no slot still let a turn pass, so that a long run of them can be interrupted.
  const releaseSlot = await lifetime.working(() =>
    step.action.kind === "call" ? runner.slots.take(lifetime) : nextTurn(undefined),
  );
  if (lifetime.reason || frame.isHalted()) {
    releaseSlot?.();
    return leavePending(step, frame, kindOf(step));
  }
  return reportStep(step, kindOf(step), frame, async (sequence) => ({
    ...(await runAttempts(step, frame, releaseSlot)),
    ...startedAt(sequence, basis),
  }));
}

function startedAt(sequence: number, basis: string): Pick<Outcome, "version" | "latest"> {
  return { version: digest(basis, sequence), latest: sequence };
}

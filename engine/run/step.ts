import { FlowError } from "../errors.ts";
import { digest } from "../hash.ts";
import { INNERMOST } from "../record/events.ts";
import { bodyOf, type Step, type StepSettings } from "../workflow/model.ts";
import { runAttempts } from "./attempts.ts";
import { runFanOut } from "./fan-out.ts";
import { comparable } from "./fields.ts";
import type { Frame } from "./frame.ts";
import { runInnermost } from "./innermost.ts";
import { runLoop } from "./loop.ts";
import { errored, isFailure, type Outcome } from "./outcome.ts";
import { kindOf, reportStep, reportUnstarted } from "./report-step.ts";
import { countStepRun } from "./step-runs.ts";

// A step's keys nest as for_each > if > repeat > retry > timeout, and so do these functions.

export async function runStep(step: Step, outer: Frame): Promise<Outcome> {
  let settings: StepSettings;
  try {
    settings = step.settings.evaluate(outer.scope);
  } catch (thrown) {
    return reportUnstarted(step, outer, errored(thrown));
  }
  const tolerates = settings.continue_on_error === true;
  const frame = tolerates ? { ...outer, toleratesFailure: true } : outer;
  const outcome = await (step.forEach ? runFanOut(step, step.forEach, settings, frame) : runElement(step, frame));

  // Set-up that ran again with the same fields changes nothing for the steps that wait for it.
  const version = step.reuse ? outcome.version : digest(frame.basis, comparable(outcome.fields) ?? outcome.version);
  return { ...outcome, version, tolerated: tolerates && isFailure(outcome) && !outcome.fatal };
}

/** The step itself, or one element of its `for_each`. */
export async function runElement(step: Step, frame: Frame): Promise<Outcome> {
  // What was decided stands, even if the environment that `if` reads has changed since.
  const earlier = frame.mustRerun ? undefined : frame.runner.history.execution(frame.path, frame.basis);
  try {
    const isDecided = earlier && earlier.ending?.attempts !== 0;
    const wasSkipped = earlier?.ending?.status === "skipped";
    if (wasSkipped || (!isDecided && step.if?.evaluate(frame.scope) === false)) {
      countStepRun(frame);
      return reportUnstarted(step, frame, { status: "skipped", error: null, fields: {} }, wasSkipped);
    }
    return await (step.repeat ? runLoop(step, step.repeat, frame) : runOnce(step, frame));
  } catch (thrown) {
    if (!(thrown instanceof FlowError)) throw thrown;
    return reportUnstarted(step, frame, errored(thrown));
  }
}

/** The step itself, or one round of its `repeat`. */
export function runOnce(step: Step, frame: Frame): Promise<Outcome> {
  const kind = kindOf(step);
  if (!bodyOf(step)?.steps.length) countStepRun(frame);
  if (INNERMOST.includes(kind)) return runInnermost(step, frame);
  const own = timeoutStands(frame) ? { ...frame, hasTimedOut: true } : frame;
  return reportStep(step, kind, own, () => runAttempts(step, own));
}

/** Only `flow resume` gives a group that timed out more time. Its steps' endings alone do not show that it is over. */
function timeoutStands({ runner, path, basis, mustRerun }: Frame): boolean {
  const earlier = runner.purpose === "resume" || mustRerun ? undefined : runner.history.execution(path, basis);
  return !earlier?.isOpen && earlier?.ending?.status === "error" && earlier.ending.error?.code === "timeout";
}

import { digest } from "../hash.ts";
import type { Fields } from "../json.ts";
import type { RunError } from "../record/events.ts";
import type { Block, Step } from "../workflow/model.ts";
import { type Frame, isOnlyUnwinding, valuesOf } from "./frame.ts";
import { Lifetime } from "./lifetime.ts";
import { combine, type Ending, isClear, isFailure, type Outcome, stopped, toRecord } from "./outcome.ts";
import { leavePending } from "./report-step.ts";
import { runStep } from "./step.ts";

/** Runs `steps`, then `finally`. The outcome's fields are the records of the steps that have an id. */
export async function runBlock(block: Block, outer: Frame): Promise<Outcome & { steps: Fields }> {
  const frame = withOwnSteps(outer);
  const rerunsSetUp = block.steps.some((step) => !step.reuse) && (await hasWorkToDo(block.steps, outer));
  const ended = await runSteps(block.steps, frame, rerunsSetUp);
  const parts = [ended];

  const lifetime = new Lifetime(frame.lifetime, true);
  const scope = { ...frame.scope, run: endedRun(frame, ended) };
  // Clean-up runs again whenever a step beside it has, or they now end in another way.
  let basis = digest(frame.basis, ended.latest, ended.status);
  for (const step of block.finally) {
    const cleanUp = frameOf(step, { ...frame, lifetime, scope, isCleanUp: true }, "finally.", [basis]);
    const outcome = await runOrLeave(step, cleanUp, ended.status !== "waiting");
    basis = digest(basis, outcome.version);
    parts.push(outcome);
  }
  lifetime.end();

  const steps = frame.scope.steps as Fields;
  return { ...combine(parts, { ...steps }, frame.basis), steps };
}

/** `run`, for expressions that come after some steps. */
export function endedRun({ runner }: Frame, { status, error, cause }: Ending): Fields {
  return { ...runner.run, status, error: runError({ error, cause }) };
}

export function runError({ error, cause }: Pick<Ending, "error" | "cause">): RunError | null {
  return error && { ...error, step: cause ?? null };
}

async function runSteps(steps: Step[], frame: Frame, rerunsSetUp: boolean): Promise<Outcome> {
  const { history } = frame.runner;
  // A failure that is only replayed must not hold back steps that had already started when it happened.
  let halt: "replayed" | "fresh" | undefined;

  async function runInTurn(step: Step): Promise<Outcome> {
    const awaited = await Promise.all([...step.waitsFor].map((other) => outcomes.get(other) as Promise<Outcome>));
    const own = frameOf(
      step,
      frame,
      "",
      awaited.map(({ version }) => version),
    );
    const hadStarted = history.execution(own.path, own.basis) !== undefined;
    own.isHalted = () => halt === "fresh" || (!hadStarted && (halt === "replayed" || isOnlyUnwinding(frame)));
    own.mustRerun ||= rerunsSetUp && !step.reuse;

    const outcome = await runOrLeave(step, own, awaited.every(isClear) && !own.isHalted());
    if (isFailure(outcome) && !outcome.tolerated && halt !== "fresh") {
      halt = outcome.latest > 0 && outcome.latest <= history.eventCount ? "replayed" : "fresh";
    }
    return outcome;
  }

  const outcomes = new Map(steps.map((step) => [step, Promise.resolve(step).then(runInTurn)]));
  const parts = await Promise.all(outcomes.values());
  // After a failure nothing new starts here, so the answer to an open question would change nothing.
  const isMoot = ({ status }: Outcome, index: number): boolean =>
    halt !== undefined && status === "waiting" && steps[index]?.action.kind === "approval";
  const outcome = combine(
    parts.filter((part, index) => !isMoot(part, index)),
    {},
    frame.basis,
  );
  const { reason } = frame.lifetime;
  return reason ? { ...outcome, ...stopped(reason) } : outcome;
}

async function runOrLeave(step: Step, frame: Frame, mayStart: boolean): Promise<Outcome> {
  const outcome = mayStart && !frame.lifetime.reason ? await runStep(step, frame) : leavePending(step, frame);
  if (step.id) {
    const fields = step.forEach ? { items: outcome.fields.items ?? [] } : outcome.fields;
    (frame.scope.steps as Fields)[step.id] = toRecord({ ...outcome, fields }, step.forEach ? [] : step.fieldNames);
  }
  return outcome;
}

/** Goes through the steps without running any, to learn whether all of them would be reused. */
async function hasWorkToDo(steps: Step[], frame: Frame): Promise<boolean> {
  const { runner } = frame;
  if (!runner.purpose || runner.isRehearsal || isOnlyUnwinding(frame)) return false;
  const lifetime = new Lifetime();
  const rehearsal = { ...runner, isRehearsal: true, stepRuns: { started: 0, foreseen: 0 }, emit: () => 0 };
  rehearsal.stop = (reason) => lifetime.stop(reason, true);
  await runSteps(steps, withOwnSteps({ ...frame, runner: rehearsal, lifetime }), false);
  return lifetime.reason !== undefined;
}

function withOwnSteps(frame: Frame): Frame {
  return { ...frame, scope: { ...frame.scope, steps: Object.create(frame.scope.steps as object | null) } };
}

function frameOf(step: Step, block: Frame, prefix: string, awaited: string[]): Frame {
  return {
    ...block,
    path: `${block.path && `${block.path}.`}${prefix}${step.label}`,
    position: step.position,
    basis: digest(block.basis, step.fingerprint, valuesOf(step.reads, block.scope), awaited),
    isHalted: () => false,
  };
}

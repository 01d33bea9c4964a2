import { toText } from "../expression/expression.ts";
import { Unknown } from "../expression/unknown.ts";
import type { Fields } from "../json.ts";
import { INNERMOST, type StepIdentity, type StepKind } from "../record/events.ts";
import { oneLine } from "../text.ts";
import type { Step } from "../workflow/model.ts";
import type { Frame } from "./frame.ts";
import { type Ending, errored, type Outcome, settled } from "./outcome.ts";

/** Does a step's work between its `step.started` and `step.finished`. A throw becomes its error. */
export async function reportStep(
  step: Step,
  kind: StepKind,
  frame: Frame,
  work: (sequence: number) => Promise<Outcome>,
  earlierRounds?: number,
): Promise<Outcome> {
  const { runner, path, basis } = frame;
  const identity = identify(step, kind, frame);
  const startedAt = Date.now();
  const sequence = runner.emit({ type: "step.started", ...identity, earlier_rounds: earlierRounds || undefined });
  const earlier = runner.history.execution(path, basis)?.ending;
  const replayed = frame.hasTimedOut && earlier && { status: earlier.status, error: earlier.error, fatal: false };
  const outcome = { ...(await work(sequence).catch((thrown) => settled(errored(thrown), basis))), ...replayed };

  const { status, error, attempts = 1, latest } = outcome;
  const reused = !INNERMOST.includes(kind) && latest <= runner.history.eventCount && earlier?.status === status;
  const fields = recordedFields(kind, outcome.fields);
  const duration_ms = Date.now() - startedAt;
  runner.emit({ type: "step.finished", ...identity, status, error, fields, attempts, duration_ms, reused });
  return error ? { ...outcome, cause: outcome.cause ?? path } : outcome;
}

/** For a step that ends without starting: skipped, left pending, or refused. */
export function reportUnstarted(
  step: Step,
  frame: Frame,
  ending: Ending,
  reused = false,
  kind = kindOf(step),
): Outcome {
  const { status, error } = ending;
  const identity = identify(step, kind, frame);
  frame.runner.emit({ type: "step.finished", ...identity, status, error, attempts: 0, duration_ms: 0, reused });
  return settled({ ...ending, cause: error ? frame.path : undefined }, frame.basis);
}

export function leavePending(
  step: Step,
  frame: Frame,
  kind: StepKind = step.forEach ? "for_each" : kindOf(step),
): Outcome {
  return reportUnstarted(step, frame, { status: "pending", error: null, fields: {} }, false, kind);
}

export function kindOf({ action }: Step): StepKind {
  if (action.kind === "call") return action.command ? "run" : "uses";
  return action.kind as StepKind;
}

export function identify(step: Step, kind: StepKind, frame: Frame): StepIdentity {
  const { path, position, basis } = frame;
  const uses = kind === "uses" && step.action.kind === "call" ? step.action.type.name : undefined;
  return { path, position, kind, name: nameOf(step, kind, frame), uses, basis };
}

/** A name is only for display. One that cannot be rendered here, as outside its `for_each`, is left out. */
function nameOf({ id, name, summary, forEach }: Step, kind: StepKind, { scope, path }: Frame): string | undefined {
  const item = forEach && path.endsWith("]") ? scope[forEach.as] : undefined;
  const fallback = typeof item === "string" || typeof item === "number" ? item : id ? "" : summary;
  try {
    const elementNames = kind === "for_each" && forEach && { [forEach.as]: new Unknown(), index: new Unknown() };
    const value = name?.evaluate({ ...scope, ...elementNames }) ?? fallback;
    return oneLine(toText(value instanceof Unknown ? fallback : value), 200) || undefined;
  } catch {
    return undefined;
  }
}

/** The fields of the other kinds are made of their parts' fields, which are already in the journal. */
function recordedFields(kind: StepKind, fields: Fields): Fields | undefined {
  if (kind === "repeat") return { rounds: fields.rounds };
  return INNERMOST.includes(kind) ? fields : undefined;
}

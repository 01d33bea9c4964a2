import type { FlowError } from "../errors.ts";
import type { Scope } from "../expression/expression.ts";
import type { Fields, Schema } from "../json.ts";
import type { Supervisor } from "../process/supervisor.ts";
import type { EventBody, Purpose } from "../record/events.ts";
import type { History } from "../record/history.ts";
import type { Answer } from "../record/inbox.ts";
import type { RunView } from "../record/view.ts";
import type { Budget } from "../step-type.ts";
import type { Reads, Step } from "../workflow/model.ts";
import type { Setup } from "../workflow/setup.ts";
import type { Approvals } from "./approvals.ts";
import type { Lifetime } from "./lifetime.ts";
import type { Ending } from "./outcome.ts";
import type { Slots } from "./slots.ts";

/** What all steps share while one process works on a run. */
export interface Runner {
  run: { id: string; dir: string };
  setup: Setup;
  projectDir: string;
  stateDir: string;
  /** Undefined the first time. */
  purpose: Purpose | undefined;
  history: History;
  view: RunView;
  budget: Budget;
  slots: Slots;
  supervisor: Supervisor;
  approvals: Approvals;
  /** From `flow approve`, by path. */
  answers: Map<string, Answer>;
  intercept: Intercept | undefined;
  stepRuns: { started: number; foreseen: number };
  /** Nothing is run or recorded: it only finds out whether anything would have to be. */
  isRehearsal: boolean;
  /** Returns the event's number in the journal. */
  emit(event: EventBody): number;
  stop(reason: FlowError): void;
}

/** The seam where tests and dry runs stand in for a step. `perform` does the real work. */
export type Intercept = (request: StepRequest, perform: () => Promise<Ending>) => Promise<Ending>;

export interface StepRequest {
  path: string;
  step: Step;
  /** Its `with`, rendered. A `run` also has `command`, and an approval `question`. */
  input: Fields;
  /** The schema of its fields, for `run` and `uses`. */
  output?: Schema;
}

/** Where in the run a step, an element or a round is, and what it inherits. */
export interface Frame {
  runner: Runner;
  path: string;
  position: number;
  scope: Scope;
  cwd: string;
  env: Record<string, string>;
  lifetime: Lifetime;
  /** See StepIdentity. */
  basis: string;
  /** A failure here would not end the run, so a recorded one stands. */
  toleratesFailure: boolean;
  /** Under `reuse: false`: nothing recorded stands. */
  mustRerun: boolean;
  isCleanUp: boolean;
  /** Within a group whose timeout stands: it is only replayed, and what the timeout cut off stays undone. */
  hasTimedOut?: boolean;
  /** Whether a sibling has failed since this step was queued. */
  isHalted(): boolean;
}

/** The frame of an element or a round. */
export function indexed(frame: Frame, index: number, names: Scope, basis: string): Frame {
  const path = `${frame.path}[${index}]`;
  return { ...frame, path, position: index, scope: { ...frame.scope, ...names }, basis, isHalted: () => false };
}

/** `env` in expressions is the environment that the step's programs get. */
export function withEnv(frame: Frame, changes: Record<string, unknown> | undefined): Frame {
  if (!changes) return frame;
  const entries = Object.entries({ ...frame.env, ...changes }).filter(([, value]) => value !== null);
  const env = Object.fromEntries(entries) as Record<string, string>;
  return { ...frame, env, scope: { ...frame.scope, env } };
}

/** `flow cancel` on a run with no owner starts nothing but clean-up, and a group that timed out nothing at all. */
export function isOnlyUnwinding({ runner, isCleanUp, hasTimedOut = false }: Frame): boolean {
  return hasTimedOut || (runner.purpose === "cancel" && !isCleanUp);
}

export function valuesOf(reads: Reads, scope: Scope): unknown[] {
  return reads.map(([name, field]) => (field === undefined ? scope[name] : (scope[name] as Fields)[field]));
}

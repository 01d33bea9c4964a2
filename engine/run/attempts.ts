import { resolve } from "node:path";
import { createActor, toPromise } from "xstate";
import { formatDuration, toDelay } from "../duration.ts";
import { FlowError } from "../errors.ts";
import { holdsUnknown } from "../expression/unknown.ts";
import { digest } from "../hash.ts";
import { INNERMOST } from "../record/events.ts";
import type { AttemptSettings, Step } from "../workflow/model.ts";
import { performAction } from "./action.ts";
import { type Frame, isOnlyUnwinding, withEnv } from "./frame.ts";
import { Lifetime } from "./lifetime.ts";
import { errored, isFailure, type Outcome, settled, stopped } from "./outcome.ts";
import { kindOf } from "./report-step.ts";
import { type Policy, type StepWork, stepMachine } from "./step-machine.ts";

/** Runs a step's machine, which decides on timeouts and retries. A `run` or `uses` comes with its first slot. */
export async function runAttempts(step: Step, outer: Frame, releaseSlot?: () => void): Promise<Outcome> {
  const { runner, path, lifetime } = outer;
  let work: Attempts;
  try {
    work = new Attempts(step, outer, releaseSlot);
  } catch (thrown) {
    releaseSlot?.();
    return settled(errored(thrown), outer.basis);
  }

  const failedAttempts = runner.history.execution(path, outer.basis)?.failedAttempts ?? 0;
  const actor = createActor(stepMachine, { input: { work, policy: work.policy, attempts: failedAttempts } });
  work.onWaiting = (isWaiting) => actor.send({ type: isWaiting ? "WAIT" : "WORK" });
  actor.on("retrying", ({ error, delay }) => runner.emit({ type: "attempt.failed", path, error, retry_in_ms: delay }));
  const ended = toPromise(actor.start());
  const forget = lifetime.onStop(() => actor.send({ type: "CANCEL" }));
  const { outcome, attempts } = await (step.action.kind === "call" ? lifetime.working(() => ended) : ended);
  forget();
  work.releaseSlot();
  const interruption = lifetime.reason && outcome?.status !== "passed" ? stopped(lifetime.reason) : {};
  return { ...(outcome as Outcome), ...interruption, attempts };
}

class Attempts implements StepWork {
  readonly policy: Policy;
  onWaiting?: (isWaiting: boolean) => void;
  readonly #step: Step;
  readonly #frame: Frame;
  #releaseSlot: (() => void) | undefined;
  #current?: Lifetime;
  #number: number;

  constructor(step: Step, frame: Frame, releaseSlot: (() => void) | undefined) {
    const settings = step.attemptSettings.evaluate(frame.scope);
    const known = holdsUnknown(settings) ? {} : settings;
    const lastAttempt = frame.runner.history.lastAttempt(frame.path);
    this.policy = toPolicy(step, known, frame);
    this.#step = step;
    this.#frame = withEnv({ ...frame, cwd: resolve(frame.cwd, known.cwd ?? ".") }, settings.env);
    this.#releaseSlot = releaseSlot;
    // A resume goes on with a group's last attempt, where an innermost step starts a new one.
    const innermost = INNERMOST.includes(kindOf(step));
    this.#number = innermost ? (frame.runner.view.lastAttempts.get(frame.path) ?? 0) : Math.max(0, lastAttempt - 1);
  }

  async attempt(): Promise<Outcome> {
    const { runner, path, lifetime: outer } = this.#frame;
    const attempt = ++this.#number;
    const lifetime = new Lifetime(outer);
    lifetime.onWaiting = this.onWaiting;
    this.#current = lifetime;
    runner.emit({ type: "attempt.started", path, attempt });

    const frame = { ...this.#frame, lifetime };
    const outcome = await performAction(this.#step, frame, attempt, digest(frame.basis, attempt));
    const { reason } = lifetime;
    lifetime.end();
    if (reason && !outer.reason) await this.clear();
    this.releaseSlot();
    // Its own timeout is an ordinary error, which can be retried or tolerated.
    return reason ? { ...outcome, ...stopped(reason), fatal: !!outer.reason, permanent: false } : outcome;
  }

  timeOut(): void {
    this.#current?.stop(new FlowError("timeout", `Timed out after ${formatDuration(this.policy.timeout ?? 0)}.`));
  }

  isWorthRetrying(outcome: Outcome): boolean {
    const { runner, path, basis, lifetime } = this.#frame;
    if (!isFailure(outcome) || outcome.permanent || outcome.fatal || lifetime.reason) return false;
    // A group that is only replaying its recorded failure has had its retries.
    const isReplay = outcome.latest > 0 && outcome.latest <= runner.history.eventCount;
    const hadEnded = runner.history.execution(path, basis)?.ending?.status === outcome.status;
    if (runner.isRehearsal && !(isReplay && hadEnded)) runner.stop(new FlowError("cancelled", "A retry is due."));
    return !(isReplay && hadEnded) && !runner.isRehearsal && !isOnlyUnwinding(this.#frame);
  }

  async clear(): Promise<void> {
    const { runner } = this.#frame;
    if (this.#current && !runner.isRehearsal) await runner.supervisor.stop(this.#current.tag);
  }

  async takeSlot(): Promise<void> {
    const { runner, lifetime } = this.#frame;
    if (this.#step.action.kind === "call") this.#releaseSlot = await runner.slots.take(lifetime);
  }

  releaseSlot(): void {
    this.#releaseSlot?.();
    this.#releaseSlot = undefined;
  }
}

function toPolicy({ action }: Step, { retry = 0, timeout }: AttemptSettings, { runner }: Frame): Policy {
  const { max, delay = 0, backoff = 1 } = typeof retry === "number" ? { max: retry } : retry;
  const limit = timeout ?? (action.kind === "call" ? action.type.timeout : undefined);
  // Stand-ins answer at once, so a test or a dry run has nothing to wait for.
  const firstPause = runner.intercept ? 0 : toDelay(delay);
  return {
    retries: max,
    backOff: (attempts) => Math.min(firstPause && firstPause * backoff ** (attempts - 1), toDelay("24d")),
    timeout: limit === undefined ? undefined : toDelay(limit),
  };
}

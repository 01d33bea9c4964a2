import { type Duration, toDelay } from "../duration.ts";
import { Unknown } from "../expression/unknown.ts";
import { digest } from "../hash.ts";
import type { Fields } from "../json.ts";
import { plural } from "../text.ts";
import type { Step } from "../workflow/model.ts";
import { merge } from "./fields.ts";
import { type Frame, indexed, isOnlyUnwinding } from "./frame.ts";
import { cancellation, errored, failed, type Outcome, settled, stopped, toRecord } from "./outcome.ts";
import { reportStep } from "./report-step.ts";
import { runOnce } from "./step.ts";

type Repeat = NonNullable<Step["repeat"]>;

export function runLoop(step: Step, repeat: Repeat, frame: Frame): Promise<Outcome> {
  const { history, purpose, isRehearsal } = frame.runner;
  const { max, delay = 0 } = repeat.settings.evaluate(frame.scope).repeat;
  const earlier = history.execution(frame.path, frame.basis);
  const failure = purpose === "resume" && !frame.toleratesFailure && earlier?.ending?.status === "failed";
  const roundsAtFailure = failure ? Number(earlier.ending?.fields?.rounds) : undefined;
  const ranOut = failure && earlier.ending?.error?.code === "max_rounds";
  const earlierRounds = (ranOut ? roundsAtFailure : earlier?.earlierRounds) ?? 0;

  async function runRounds(): Promise<Outcome> {
    let last = settled({ status: "pending", error: null, fields: {} }, frame.basis);
    let previous: Fields | null = null;
    for (let index = 0; ; index++) {
      const round = indexed(frame, index, { [repeat.as]: { index, previous } }, digest(frame.basis, last.version));
      // A failed round only led to the next, so it stands, unless it is the one that the loop failed with.
      round.toleratesFailure ||= ranOut || roundsAtFailure !== index + 1;
      const isNew = !history.execution(round.path, round.basis);
      if (isNew && index > 0 && !isRehearsal && !isOnlyUnwinding(frame)) await pause(delay, frame);
      const reason = frame.lifetime.reason ?? (isNew && isOnlyUnwinding(frame) ? cancellation() : undefined);
      if (reason) return { ...last, ...stopped(reason) };

      const outcome = await runOnce(step, round);
      const fields = merge(outcome.fields, { rounds: index + 1 });
      last = { ...outcome, fields, latest: Math.max(last.latest, outcome.latest), attempts: 1 };
      if (outcome.status !== "passed" && outcome.status !== "failed") return last;
      try {
        if (isDone(step, repeat, last, round)) return last;
      } catch (thrown) {
        return { ...last, ...errored(thrown), fields, cause: undefined };
      }
      if (index + 1 >= earlierRounds + max) {
        const message = `"until" is still false after ${plural(index + 1, "round")}.`;
        return { ...last, ...failed("max_rounds", message, fields), cause: undefined };
      }
      previous = toRecord(outcome, step.fieldNames);
    }
  }
  return reportStep(step, "repeat", frame, runRounds, earlierRounds);
}

function isDone(step: Step, { until }: Repeat, outcome: Outcome, { scope }: Frame): boolean {
  const steps = Object.create(scope.steps as object);
  if (step.action.kind === "group") for (const id of step.fieldNames) steps[id] = outcome.fields[id];
  if (step.id) steps[step.id] = toRecord(outcome, step.fieldNames);
  const result = until.evaluate({ ...scope, steps });
  return result === true || result instanceof Unknown;
}

/** Stand-ins answer at once, so a test or a dry run has nothing to wait for. */
async function pause(delay: Duration, { runner, lifetime }: Frame): Promise<void> {
  if (delay && !runner.intercept) await lifetime.sleep(toDelay(delay));
}

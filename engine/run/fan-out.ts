import { setImmediate as nextTurn } from "node:timers/promises";
import { expressionError } from "../expression/expression.ts";
import { Unknown } from "../expression/unknown.ts";
import { digest } from "../hash.ts";
import { describeValue } from "../schema/faults.ts";
import { leastRunsOfElement } from "../workflow/least-runs.ts";
import type { Step, StepSettings } from "../workflow/model.ts";
import { merge } from "./fields.ts";
import { type Frame, indexed, isOnlyUnwinding } from "./frame.ts";
import { combine, type Outcome, settled, stopped, toRecord } from "./outcome.ts";
import { kindOf, leavePending, reportStep } from "./report-step.ts";
import { runElement } from "./step.ts";
import { foreseeFanOut } from "./step-runs.ts";

type ForEach = NonNullable<Step["forEach"]>;

export function runFanOut(step: Step, forEach: ForEach, { concurrency }: StepSettings, frame: Frame): Promise<Outcome> {
  return reportStep(step, "for_each", frame, async () => {
    const items = listOf(forEach, frame);
    foreseeFanOut(frame, items.length, leastRunsOfElement(step));
    // The fan-outs beside this one are counted too before any starts.
    await frame.lifetime.working(() => nextTurn());
    if (frame.lifetime.reason) return settled({ ...stopped(frame.lifetime.reason), fields: {} }, frame.basis);
    const frames = items.map((item, index) =>
      indexed(frame, index, { [forEach.as]: item, index }, digest(frame.basis, item)),
    );
    const outcomes: Outcome[] = [];
    const queue = frames.values();

    // An element that waits for a person has not ended, so it keeps its place and its worker takes no other.
    async function worker(): Promise<void> {
      for (let next = queue.next(); !next.done && !frame.lifetime.reason; next = queue.next()) {
        const { path, basis, position } = next.value;
        if (isOnlyUnwinding(frame) && !frame.runner.history.execution(path, basis)) continue;
        const outcome = await runElement(step, next.value);
        outcomes[position] = outcome;
        if (outcome.status === "waiting") return;
      }
    }
    const width = Math.min(items.length, typeof concurrency === "number" ? concurrency : usefulWidth(step, frame));
    await Promise.all(Array.from({ length: width }, worker));

    const parts = frames.map((element) => outcomes[element.position] ?? leavePending(step, element, kindOf(step)));
    const records = parts.map((part, index) => merge(toRecord(part, step.fieldNames), { item: items[index] }));
    return combine(parts, { items: records }, frame.basis);
  });
}

/** Elements that can only queue for a slot gain nothing by starting early, and each one that has costs memory. */
function usefulWidth({ action, repeat, attemptSettings }: Step, { runner }: Frame): number {
  const onlyQueues =
    ["call", "set", "assert"].includes(action.kind) && !repeat && !("retry" in attemptSettings.constants);
  return onlyQueues ? runner.slots.count : Number.POSITIVE_INFINITY;
}

function listOf({ list }: ForEach, { scope }: Frame): unknown[] {
  const value = list.evaluate(scope) ?? [];
  if (value instanceof Unknown) return [new Unknown()];
  if (Array.isArray(value)) return value;
  throw expressionError(list.place, `"for_each" needs a list, not ${describeValue(value)}.`);
}

import { FlowError } from "../errors.ts";
import { toText } from "../expression/expression.ts";
import { holdsUnknown } from "../expression/unknown.ts";
import { type Fields, mapValues, toJson } from "../json.ts";
import type { Action, Step } from "../workflow/model.ts";
import { runBlock } from "./block.ts";
import { performCall } from "./call.ts";
import type { Frame, StepRequest } from "./frame.ts";
import { type Ending, errored, failed, type Outcome, passed, settled } from "./outcome.ts";
import { runWorkflowBody } from "./workflow.ts";

/** One attempt of what a step does. `innerBasis` differs between attempts, so that a group is retried whole. */
export async function performAction(step: Step, frame: Frame, attempt: number, innerBasis: string): Promise<Outcome> {
  try {
    if (frame.lifetime.reason) throw frame.lifetime.reason;
    const ending = await perform(step, frame, attempt, innerBasis);
    return { version: frame.basis, latest: 0, ...ending };
  } catch (thrown) {
    return settled(errored(thrown), frame.basis);
  }
}

async function perform(step: Step, frame: Frame, attempt: number, innerBasis: string): Promise<Ending | Outcome> {
  const { action } = step;
  const { runner, scope, path } = frame;
  const throughSeam = (request: Omit<StepRequest, "path" | "step">, work: () => Promise<Ending>): Promise<Ending> =>
    runner.intercept ? runner.intercept({ path, step, ...request }, work) : work();

  switch (action.kind) {
    case "call": {
      const values = action.with.evaluate(scope);
      const output = (holdsUnknown(values) ? undefined : action.type.outputFor?.(values)) ?? action.output;
      const input = action.command ? { ...values, command: action.command.evaluate(scope) } : values;
      return throughSeam({ input, output }, () => performCall(action.type, input, output, frame, attempt));
    }
    case "workflow": {
      const input = action.with.evaluate(scope);
      return throughSeam({ input }, () => runWorkflowBody(action.workflow, input, { ...frame, basis: innerBasis }));
    }
    case "group":
      return runBlock(action.body, { ...frame, basis: innerBasis });
    case "approval": {
      const question = action.question.evaluate(scope);
      return throughSeam({ input: { question } }, () => askForApproval(toText(question), frame));
    }
    case "set":
      return passed(mapValues(action.values, (value) => toValue(value.evaluate(scope))));
    case "assert":
      return checkAssertion(action, frame);
    case "invalid":
      throw new Error("An invalid step was run.");
  }
}

/** Detaches a computed value from the files that its large fields are read from. */
export function toValue(value: unknown): unknown {
  return holdsUnknown(value) ? value : toJson(value);
}

function checkAssertion({ condition, source, message, code }: Action & { kind: "assert" }, { scope }: Frame): Ending {
  if (condition.evaluate(scope) !== false) return passed();
  const text = toText(message?.evaluate(scope)).trim() || `Not true: ${source}`;
  return code ? errored(new FlowError(code, text)) : failed("assertion_failed", text);
}

async function askForApproval(message: string, { runner, path, basis, lifetime }: Frame): Promise<Ending> {
  // An answer given to `flow approve` counts once, and only for the very work that the question was about.
  let answer = runner.history.execution(path, basis) && runner.answers.get(path);
  runner.answers.delete(path);
  if (!answer) {
    runner.emit({ type: "step.asked", path, message });
    answer = await runner.approvals.ask({ path, message }, lifetime);
  }
  return answer ? toApprovalEnding({ ...answer }) : { status: "waiting", error: null, fields: {} };
}

export function toApprovalEnding(answer: Fields): Ending {
  if (answer.approved) return passed(answer);
  return failed("rejected", answer.comment ? `Rejected: ${answer.comment}` : "Rejected.", answer);
}

import { FlowError } from "../../engine/errors.ts";
import type { StepContext } from "../../engine/step-type.ts";
import { formatModel } from "../../tools/agents/model.ts";
import { type Answer, ask } from "./ask.ts";
import type { Recorder } from "./recorder.ts";
import type { Request } from "./request.ts";

/** Asks each agent in turn until one answers. A bad answer is an answer: it is no reason to pay another model. */
export async function askInOrder(request: Request, recorder: Recorder, context: StepContext): Promise<Answer> {
  const failures: FlowError[] = [];
  for (const agent of request.agents) {
    const last = failures.at(-1);
    if (last) context.warn(`Falling back to ${formatModel(agent.model)}. ${last.message}`);
    try {
      return await ask(agent, request, recorder, context);
    } catch (thrown) {
      if (!(thrown instanceof FlowError) || thrown.code === "bad_answer" || context.signal.aborted) throw thrown;
      failures.push(thrown);
    }
  }

  // Another attempt can help if it can help any one of them.
  const { code, permanent } = failures.find((failure) => !failure.permanent) ?? (failures[0] as FlowError);
  throw new FlowError(code, failures.map(({ message }) => message).join("\n"), { permanent });
}

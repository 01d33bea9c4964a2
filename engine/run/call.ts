import { FlowError } from "../errors.ts";
import { type Fields, isMap, type Schema, toJson } from "../json.ts";
import { compileSchema, describeFaults } from "../schema/validate.ts";
import type { StepType } from "../step-type.ts";
import { createContext, StepFailure } from "./context.ts";
import type { Frame, Runner } from "./frame.ts";
import { type Ending, errored, failed, passed } from "./outcome.ts";

/** How long a step type has to return once it is told to stop. Its processes are killed after two seconds. */
const GRACE_MS = 4000;

/** Runs a step type: JSON in, JSON out. */
export async function performCall(
  type: StepType,
  input: Fields,
  output: Schema,
  frame: Frame,
  attempt: number,
): Promise<Ending> {
  const refusal = type.spends ? spentBudget(frame.runner) : undefined;
  if (refusal) return { ...errored(refusal), fatal: true };

  const { context, close } = createContext(frame, attempt);
  const running = runToEnding(() => type.run(input, context), output, type.name);
  let grace: NodeJS.Timeout | undefined;
  const abandoned = new Promise<Ending>((resolve) => {
    frame.lifetime.onStop((reason) => {
      grace = setTimeout(resolve, GRACE_MS, errored(reason));
    });
  });
  try {
    return await Promise.race([running, abandoned]);
  } finally {
    clearTimeout(grace);
    close();
  }
}

async function runToEnding(run: () => unknown, output: Schema, name: string): Promise<Ending> {
  try {
    const fields = toJson((await run()) ?? {});
    if (!isMap(fields)) throw new FlowError("invalid_output", `${name} must return an object of fields.`);
    const faults = (await compileSchema(output))(fields);
    if (faults.length === 0) return passed(fields);
    const message = `${name} returned what its output schema does not allow:\n${describeFaults(faults, "output")}`;
    throw new FlowError("invalid_output", message, { fields });
  } catch (thrown) {
    const ending = thrown instanceof StepFailure ? failed(thrown.code, thrown.message, thrown.fields) : errored(thrown);
    return { ...ending, fields: toJson(ending.fields) };
  }
}

function spentBudget({ budget, view: { usage } }: Runner): FlowError | undefined {
  const refuse = (spent: string, flag: string): FlowError =>
    new FlowError("budget_exceeded", `The budget is spent: ${spent}. Resume with a larger ${flag}.`, {
      permanent: true,
    });
  const [usd, tokens] = [usage.cost_usd ?? 0, usage.input_tokens + usage.output_tokens];
  if (budget.usd !== undefined && usd >= budget.usd) return refuse(`$${usd} of $${budget.usd}`, "--budget-usd");
  if (budget.tokens !== undefined && tokens >= budget.tokens) {
    return refuse(`${tokens} of ${budget.tokens} tokens`, "--budget-tokens");
  }
  return undefined;
}

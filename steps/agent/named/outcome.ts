import { FlowError, messageOf } from "../../../engine/errors.ts";
import type { TurnEntry } from "../../../tools/agents/named/history.ts";
import type { Usage } from "../../../tools/agents/usage.ts";

/** How a named agent's turn ended. */
export type Outcome = Pick<TurnEntry, "reply" | "error" | "usage">;

export function outcomeOfAnswer({ text, usage }: { text: string; usage: Usage }): Outcome {
  return { reply: text, error: null, usage };
}

export function outcomeOfError(thrown: unknown): Outcome {
  const { code, fields } = thrown instanceof FlowError ? thrown : new FlowError("step_crashed", "");
  return {
    reply: null,
    error: { code, message: messageOf(thrown) },
    usage: (fields.usage as Usage | undefined) ?? null,
  };
}

import { FlowError } from "../../engine/errors.ts";
import type { Fields } from "../../engine/json.ts";
import { lastLines, printable } from "../../engine/text.ts";
import type { Screen } from "./backend.ts";

/** The outcomes that are also an error's code. */
export const PROBLEMS = ["no_backend", "occupied", "undelivered", "dialog", "timeout", "closed", "no_agent"] as const;
export type Problem = (typeof PROBLEMS)[number];

const SHOWN_LINES = 20;

/** The error for an outcome. Its message ends with the screen, where there is one. */
export function problem(outcome: Problem, message: string, screen?: Screen | null, fields?: Fields): FlowError {
  const text = screenText(screen);
  const shown = text && lastLines(text.replace(/\n{2,}/g, "\n"), SHOWN_LINES).replace(/^/gm, "  │ ");
  return new FlowError(outcome, shown ? `${message}\n${shown}` : message, {
    fields: { ...fields, outcome, screen: text },
  });
}

export function screenText(screen: Screen | null | undefined): string | null {
  return screen
    ? printable(screen.rows.join("\n"))
        .replace(/^\n+|(?<=\n\n)\n+/g, "")
        .trimEnd()
    : null;
}

export function toRows(text: string): string[] {
  return text.split("\n").map((row) => row.trimEnd());
}

/** Runs `work`, and adds these fields to the error that it may end in. */
export async function withFields<Value>(fields: () => Fields, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (thrown) {
    if (!(thrown instanceof FlowError)) throw thrown;
    throw new FlowError(thrown.code, thrown.message, { ...thrown, fields: { ...fields(), ...thrown.fields } });
  }
}

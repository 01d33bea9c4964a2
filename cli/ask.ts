import { createInterface } from "node:readline";
import type { Answer } from "../engine/record/inbox.ts";
import type { Question } from "../engine/record/result.ts";
import { tell } from "./output/streams.ts";

/** Asks until it gets a yes or a no. At the end of input, the question is left open. */
export async function askAtTerminal({ path, message }: Question, signal: AbortSignal): Promise<Answer | undefined> {
  if (signal.aborted || process.stdin.readableEnded) return undefined;
  tell(`\n? ${path}: ${message.trim()}`, "yellow");
  // The terminal edits the line itself, so Ctrl-C stays a signal and cancels the run as at any other time.
  const input = createInterface({ input: process.stdin, terminal: false, signal });
  const lines = input[Symbol.asyncIterator]();
  const read = async (prompt: string): Promise<string | undefined> => {
    process.stderr.write(prompt);
    const { value, done } = await lines.next();
    if (done) process.stderr.write("\n");
    return done ? undefined : value.trim();
  };

  try {
    for (;;) {
      const reply = await read("  Approve? [y/n] ");
      if (reply === undefined) return undefined;
      if (/^y(es)?$/i.test(reply)) return { approved: true, comment: "" };
      if (!/^no?$/i.test(reply)) continue;
      const comment = await read("  Comment: ");
      return signal.aborted ? undefined : { approved: false, comment: comment ?? "" };
    }
  } finally {
    input.close();
  }
}

import type { Command } from "commander";
import { oneLine } from "../../engine/text.ts";
import { candidatesFor } from "../completion/candidates.ts";
import { SCRIPTS } from "../completion/scripts.ts";
import { print } from "../output/streams.ts";

export function completion(shell: keyof typeof SCRIPTS): void {
  print(SCRIPTS[shell]);
}

/** `words` follow `flow`, and the last is the one being typed. With no answer, the shell completes file names. */
export async function complete(program: Command, words: string[]): Promise<void> {
  const typed = words.at(-1) ?? "";
  // A faulty file is for flow check to report, not for the middle of a command line.
  const candidates = await candidatesFor(program, words.slice(0, -1), typed).catch(() => []);
  // bash puts a candidate on the line unquoted, and names come from the repository.
  const fitting = candidates.filter(({ name }) => name.startsWith(typed) && /^[\w.,:/+-]+$/.test(name));
  print(fitting.map(({ name, description = "" }) => `${name}\t${oneLine(description, 70)}`).join("\n"));
}

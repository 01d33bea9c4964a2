import { invalidInput } from "../../../engine/errors.ts";
import { printable } from "../../../engine/text.ts";
import { type Model, parseModel } from "../../agents/model.ts";
import { RUNNERS, type RunnerName } from "./runner.ts";

/** A first prompt is one argument, of which Linux allows 128 KiB. */
const MAX_PROMPT_BYTES = 120_000;

export interface Task {
  prompt: string;
  /** Undefined: whichever the session has, else claude. */
  runner?: RunnerName;
  model?: Model;
  args: string[];
}

export function toTask(input: { prompt: string; runner?: RunnerName; model?: string; args?: string[] }): Task {
  // Control characters could end a paste early, and turn the rest into keys.
  const text = printable(input.prompt).trim();
  if (!text) throw invalidInput("The task is empty. Say what the agent is to do.");
  if (Buffer.byteLength(text) > MAX_PROMPT_BYTES) {
    throw invalidInput("A task can be 120 kB at most. Put the rest in a file for the agent to read.");
  }
  // The agents take a leading / for one of their commands, and a leading ! for a shell's.
  const prompt = /^[/!]/.test(text) ? `The request: ${text}` : text;
  if (!input.model) return { prompt, runner: input.runner, args: input.args ?? [] };

  const named = RUNNERS.find((runner) => runner === input.model?.split(/[/:]/)[0]);
  if (named && input.runner && named !== input.runner) {
    throw invalidInput(`The model "${input.model}" is not one of ${input.runner}'s. Change the model or the runner.`);
  }
  const model = parseModel(named ? input.model : `${input.runner ?? "claude"}/${input.model}`);
  return { prompt, runner: named ?? input.runner, model, args: input.args ?? [] };
}

// The record of a project's reviews as a whole, for the commands that sum and delete it.
import { invalidInput } from "../../../engine/errors.ts";
import { suggest } from "../../../engine/text.ts";
import { distinct } from "../lists.ts";
import { type Round, readRound, roundFiles } from "./store.ts";

export type FiledRound = Round & { file: string };

/** One task's rounds, or every task's. A damaged file hides no other, and is listed. */
export async function readRounds(
  stateDir: string,
  task?: string,
): Promise<{ rounds: FiledRound[]; damaged: string[] }> {
  const rounds: FiledRound[] = [];
  const damaged: string[] = [];
  for (const file of await roundFiles(stateDir, task)) {
    await readRound(file).then(
      (round) => rounds.push({ ...round, file }),
      () => damaged.push(file),
    );
  }
  return { rounds, damaged };
}

export async function requireTask(stateDir: string, task: string): Promise<void> {
  if ((await roundFiles(stateDir, task)).length > 0) return;
  const known = distinct((await readRounds(stateDir)).rounds.map((round) => round.task));
  throw invalidInput(`This project has no review task "${task}". ${suggest(task, known)}`);
}

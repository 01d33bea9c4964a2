import type { ExecResult } from "../../engine/process/exec.ts";
import type { Git } from "./git.ts";
import { isShallow } from "./revisions.ts";

const QUIET_FETCH = ["fetch", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
const DEPTHS = ["--deepen=50", "--deepen=1000", "--unshallow"];

/** Gets refs or commits from a remote. A shallow clone gets only their tips. */
export async function fetchTips(git: Git, remote: string, wanted: string[]): Promise<ExecResult> {
  const depth = (await isShallow(git)) ? ["--depth=1"] : [];
  return git.attempt([...QUIET_FETCH, ...depth, "--end-of-options", remote, ...wanted]);
}

/** Asks `question`, and in a shallow clone fetches more of the history behind `tips` until it has an answer. */
export async function deepenUntil(
  git: Git,
  remote: string | undefined,
  tips: string[],
  question: () => Promise<string | null>,
): Promise<string | null> {
  let answer = await question();
  for (const depth of DEPTHS) {
    if (answer !== null || remote === undefined || !(await isShallow(git))) break;
    const fetch = [...QUIET_FETCH, depth, "--end-of-options", remote];
    // The remote cannot be asked for a tip that was never pushed.
    if ((await git.ask([...fetch, ...tips])) === null) await git.run(fetch);
    answer = await question();
  }
  return answer;
}

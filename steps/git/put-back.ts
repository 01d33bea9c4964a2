import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { StepContext } from "../../engine/step-type.ts";
import { operationIn, uncommittedFiles } from "../../tools/git/changes.ts";
import type { Git } from "../../tools/git/git.ts";
import { gitDirOf } from "../../tools/git/locate.ts";
import { currentBranch } from "../../tools/git/revisions.ts";
import { saveWork } from "../../tools/git/save.ts";
import { undoHalfWritten } from "./half-written.ts";

/** A rebase that flow began. */
export interface Rebase {
  branch: string;
  previous: string;
  onto: string;
}

/** Leaves a rebase, even one that git was killed in before it could be aborted, for the branch. */
export async function abort(git: Git, { branch }: Rebase): Promise<void> {
  if ((await git.ask(["rebase", "--abort"])) !== null) return;
  // Only force replaces a file of the branch's that git wrote but had not yet tracked.
  await git.run(["checkout", "--quiet", "--force", branch, "--"]);
  // Last, so that after another kill the rebase is still there to be found.
  await git.attempt(["rebase", "--quit"]);
}

/** Clears up after a rebase that was killed or cancelled, wherever it had got to. */
export async function putBack(git: Git, rebase: Rebase, context: StepContext): Promise<void> {
  const { branch, previous, onto } = rebase;
  const head = await git.run(["rev-parse", "HEAD"]);
  const operation = operationIn(git.dir);
  if (operation && !(operation === "rebase" && isFrom(git, previous))) return;

  if (operation || (head === onto && !(await currentBranch(git)))) {
    // Someone may have gone on by hand since.
    if (!context.signal.aborted && (await uncommittedFiles(git)).length > 0) {
      const ref = await saveWork(git, { branch, tips: [head], checkout: git }, context.attemptDir);
      context.warn(`Starting the interrupted rebase of ${branch} again. What it had got to is saved as ${ref}.`);
    }
    await abort(git, rebase);
  }
  await undoHalfWritten(git, previous, onto);
}

/** Whether the open rebase started at this commit, or was killed before it could say. */
function isFrom(git: Git, commit: string): boolean {
  const file = join(gitDirOf(git.dir) ?? "", "rebase-merge", "orig-head");
  return [commit, ""].includes(existsSync(file) ? readFileSync(file, "utf8").trim() : "");
}

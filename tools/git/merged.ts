import { isAncestor } from "./branches.ts";
import type { Git } from "./git.ts";

/** A commit that is only made to be compared needs no identity of the user's. */
export const ANONYMOUS = {
  GIT_AUTHOR_NAME: "flow",
  GIT_AUTHOR_EMAIL: "flow@localhost",
  GIT_COMMITTER_NAME: "flow",
  GIT_COMMITTER_EMAIL: "flow@localhost",
};

/** Whether `target` has all the work of `commit`, be it merged, rebased or squashed. Both are commit ids. */
export async function isMergedInto(git: Git, commit: string, target: string): Promise<boolean> {
  const fork = await git.ask(["merge-base", commit, target]);
  if (fork === commit) return true;
  if (fork === null || (await isAncestor(git, target, commit))) return false;

  const trees = await git.run(["rev-parse", ...[commit, fork, target].map((each) => `${each}^{tree}`)]);
  const [tree = "", forkTree, targetTree] = trees.split("\n");
  // Commits that undo each other would pass both tests below, though their work is nowhere else.
  if (tree === forkTree) return false;
  if ((await git.ask(["merge-tree", "--write-tree", "--no-messages", target, commit])) === targetTree) return true;

  // The target has changed those lines again since. Look in its history for the whole change as one commit.
  const squashed = await git.run(["commit-tree", "-p", fork, "-m", "Squashed", tree], { env: ANONYMOUS });
  return (await git.run(["cherry", target, squashed])).startsWith("-");
}

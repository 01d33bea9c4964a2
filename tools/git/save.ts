import { uncommittedFiles } from "./changes.ts";
import type { Git } from "./git.ts";
import { ANONYMOUS } from "./merged.ts";
import { withScratchIndex } from "./scratch-index.ts";

interface Work {
  branch: string;
  /** The commits to keep, with their history. */
  tips: string[];
  /** The working tree whose uncommitted files to keep. */
  checkout: Git | null;
}

/** Makes a ref that holds the commits, what is staged and every file, and returns its name. */
export async function saveWork(git: Git, { branch, tips, checkout }: Work, scratchFolder: string): Promise<string> {
  const commitTree = (tree: string, message: string, parents: string[]): Promise<string> =>
    git.run(["commit-tree", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree], { env: ANONYMOUS });

  let [commit = ""] = tips;
  if (checkout && (tips.length > 1 || (await uncommittedFiles(checkout)).length > 0)) {
    const [staged, tree] = await withScratchIndex(checkout, { folder: scratchFolder }, async (scratch) => {
      const before = await scratch.ask(["write-tree"]);
      await scratch.run(["add", "--all"]);
      return [before, await scratch.run(["write-tree"])] as const;
    });
    const isStagedApart = staged && staged !== tree && staged !== (await checkout.run(["rev-parse", "HEAD^{tree}"]));
    const parents = isStagedApart ? [...tips, await commitTree(staged, `Staged on ${branch}`, tips)] : tips;
    commit = await commitTree(tree, `Uncommitted work on ${branch}`, parents);
  }
  const ref = `refs/flow/saved/${[...(branch.match(/\w+/g) ?? []), commit.slice(0, 7)].join("-")}`;
  await git.run(["update-ref", ref, commit]);
  return ref;
}

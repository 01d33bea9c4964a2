import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Git } from "./git.ts";

export interface Worktree {
  path: string;
  /** Null when HEAD is detached. */
  branch: string | null;
  /** The repository's own checkout, which cannot be removed. */
  isMain: boolean;
  /** Why it is locked, or an empty string. Null if it is not. */
  locked: string | null;
}

/** Every checkout of the repository, those whose folder was deleted by hand included. */
export async function listWorktrees(git: Git): Promise<Worktree[]> {
  const blocks = (await git.run(["worktree", "list", "--porcelain", "-z"])).split("\0\0").filter(Boolean);
  return blocks.flatMap((block, index) => {
    const lines = block.split("\0");
    const field = (name: string): string | null =>
      lines.find((line) => line.split(" ", 1)[0] === name)?.slice(name.length + 1) ?? null;
    if (field("bare") !== null) return [];
    const path = field("worktree") ?? "";
    const branch = (field("branch") ?? branchBeingRebased(path))?.replace("refs/heads/", "") ?? null;
    return [{ path, branch, isMain: index === 0, locked: field("locked") }];
  });
}

export async function worktreeOf(git: Git, branch: string): Promise<Worktree | undefined> {
  return (await listWorktrees(git)).find((worktree) => worktree.branch === branch);
}

/** Where git keeps what is particular to one checkout. Null if there is no checkout at `root`. */
export function gitDirOf(root: string): string | null {
  const dotGit = join(root, ".git");
  const entry = statSync(dotGit, { throwIfNoEntry: false });
  if (!entry) return null;
  return entry.isFile() ? resolve(root, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim()) : dotGit;
}

/** Half-way through a rebase, git lists a worktree as detached. */
function branchBeingRebased(root: string): string | null {
  const gitDir = gitDirOf(root);
  const file = gitDir && ["rebase-merge", "rebase-apply"].map((dir) => join(gitDir, dir, "head-name")).find(existsSync);
  const name = file ? readFileSync(file, "utf8").trim() : "";
  return name.startsWith("refs/heads/") ? name : null;
}

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Git } from "./git.ts";
import { gitDirOf } from "./locate.ts";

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

/** Where a branch's worktree goes: `<repository>.<branch>`, beside the repository, as worktrunk has it. */
export function worktreePath(commonDir: string, branch: string): string {
  return `${repositoryPath(commonDir)}.${branch.replace(/[/\\]/g, "-")}`;
}

/** The folder that people know a repository by: its own checkout, or the bare repository itself. */
export function repositoryPath(commonDir: string): string {
  return basename(commonDir).startsWith(".") ? dirname(commonDir) : commonDir;
}

/** Half-way through a rebase, git lists a worktree as detached. */
function branchBeingRebased(root: string): string | null {
  const gitDir = gitDirOf(root);
  const file = gitDir && ["rebase-merge", "rebase-apply"].map((dir) => join(gitDir, dir, "head-name")).find(existsSync);
  const name = file ? readFileSync(file, "utf8").trim() : "";
  return name.startsWith("refs/heads/") ? name : null;
}

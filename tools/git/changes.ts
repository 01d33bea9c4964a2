import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "./git.ts";
import { gitDirOf } from "./locate.ts";

/** What is not committed in a working tree. Ignored files do not count. */
export interface Changes {
  /** Tracked files that differ from HEAD, staged or not. */
  edited: string[];
  untracked: string[];
}

const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

export async function changesOf(git: Git): Promise<Changes> {
  // The flags overrule settings that would hide files from `git status`.
  const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
  const entries = await git.records(["status", ...flags]);
  const paths = (isUntracked: boolean): string[] =>
    entries.filter((entry) => entry.startsWith("??") === isUntracked).map((entry) => entry.slice(3));
  return { edited: paths(false), untracked: paths(true) };
}

export async function uncommittedFiles(git: Git): Promise<string[]> {
  const { edited, untracked } = await changesOf(git);
  return [...edited, ...untracked];
}

export function conflictedFiles(git: Git): Promise<string[]> {
  return git.records(["diff", "--name-only", "-z", "--diff-filter=U"]);
}

/** The git command that has stopped half-way in a working tree, such as `rebase`. */
export function operationIn(root: string): string | null {
  const gitDir = gitDirOf(root);
  return Object.entries(OPERATIONS).find(([marker]) => gitDir && existsSync(join(gitDir, marker)))?.[1] ?? null;
}

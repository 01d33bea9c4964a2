import { cp } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { invalidInput } from "../../engine/errors.ts";
import type { Git } from "../../tools/git/git.ts";

/** The untracked files that `patterns` match in the folder of `git`, as paths from the top of the repository. */
export async function filesToCopy(git: Git, patterns: string[]): Promise<string[]> {
  const outside = patterns.find((pattern) => !pattern || isAbsolute(pattern) || pattern.split("/").includes(".."));
  if (outside !== undefined) throw invalidInput(`"${outside}" cannot be copied: it is not a path within the project.`);
  if (patterns.length === 0 || (await git.run(["rev-parse", "--is-inside-work-tree"])) !== "true") return [];
  const pathspecs = patterns.map((pattern) => `:(glob)${pattern}`);
  return git.records(["ls-files", "--others", "--full-name", "-z", "--", ...pathspecs]);
}

/** Copies those that the worktree of `git` does not track, and returns them. What a hook has put there stays. */
export async function copyFiles(files: string[], from: string, git: Git): Promise<string[]> {
  const tracked = new Set(files.length > 0 ? await git.records(["ls-files", "-z"]) : []);
  const untracked = files.filter((file) => !tracked.has(file));
  for (const file of untracked) {
    await cp(join(from, file), join(git.dir, file), { recursive: true, force: false, verbatimSymlinks: true });
  }
  return untracked;
}

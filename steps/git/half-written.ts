import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { uncommittedFiles } from "../../tools/git/changes.ts";
import type { Git } from "../../tools/git/git.ts";

/**
 * Takes back what git had written to the working tree when it was killed on its way between two commits. A file
 * counts only if those commits touch it and it holds nothing that the repository lacks, so nobody's edit is lost.
 */
export async function undoHalfWritten(git: Git, from: string, to: string): Promise<void> {
  const log = ["log", "-z", "--format=", "--name-only", "--no-renames", "--cc", `${from}...${to}`];
  const touched = new Set(await git.records(log));
  const files: string[] = [];
  for (const file of await uncommittedFiles(git)) {
    if (touched.has(file) && (await holdsNothingNew(git, file))) files.push(file);
  }
  if (files.length === 0) return;

  for (const file of files) rmSync(join(git.dir, file), { force: true });
  const paths = { stdin: files.join("\0"), env: { GIT_LITERAL_PATHSPECS: "1" } };
  await git.run(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], paths);
  // It fails for those that HEAD does not have, and restores the rest.
  await git.attempt(["checkout-index", "--quiet", "--force", "-u", "-z", "--stdin"], paths);
}

async function holdsNothingNew(git: Git, file: string): Promise<boolean> {
  const entry = lstatSync(join(git.dir, file), { throwIfNoEntry: false });
  if (!entry || (entry.isFile() && entry.size === 0)) return true;
  const blob = entry.isFile() && (await git.run(["hash-object", "--", file]));
  return blob !== false && (await git.ask(["cat-file", "-e", blob])) !== null;
}

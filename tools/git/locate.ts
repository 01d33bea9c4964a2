import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export interface Repository {
  /** The top of this working tree. */
  root: string;
  /** What all its worktrees share. */
  commonDir: string;
}

/** The repository around a folder. Every start needs it, so it reads git's files and does not start git. */
export function locateRepository(cwd: string): Repository | null {
  for (const root of ancestors(cwd)) {
    const gitDir = gitDirOf(root);
    if (!gitDir) continue;
    const link = join(gitDir, "commondir");
    const commonDir = existsSync(link) ? resolve(gitDir, readFileSync(link, "utf8").trim()) : gitDir;
    return { root, commonDir: realpathSync(commonDir) };
  }
  return null;
}

/** The folder and those above it, up to `top` or else to the root. */
export function ancestors(folder: string, top?: string): string[] {
  return folder === top || dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder), top)];
}

export function gitDirOf(folder: string): string | null {
  const dotGit = join(folder, ".git");
  const entry = statSync(dotGit, { throwIfNoEntry: false });
  if (!entry) return ["HEAD", "objects", "refs"].every((name) => existsSync(join(folder, name))) ? folder : null;
  const gitDir = entry.isFile() ? resolve(folder, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim()) : dotGit;
  return existsSync(join(gitDir, "HEAD")) ? gitDir : null;
}

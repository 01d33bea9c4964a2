import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { invalidInput } from "../../engine/errors.ts";
import type { Exec, ExecOptions } from "../../engine/process/exec.ts";
import { ancestors } from "./locate.ts";

const PLAIN_FILE = /^100\d{3} blob (\w+)\t(.+)$/s;

/**
 * Copies the `.flow/` that a commit has for `cwd` into `store`, and returns the copy. Null if it has none.
 * Files come straight from git's objects, so nothing in the working tree has a say in them.
 */
export async function extractProjectLayer(
  exec: Exec,
  ref: string,
  root: string,
  cwd: string,
  store: string,
): Promise<string | null> {
  const resolve = async (name: string): Promise<string> =>
    (await exec("git", ["rev-parse", "--quiet", "--verify", "--end-of-options", name])).stdout;
  const git = async (args: string[], options?: ExecOptions): Promise<string> => {
    const { stdout, stderr, exit_code } = await exec("git", args, options);
    if (exit_code !== 0) throw invalidInput(`Cannot read .flow/ from ${ref}: ${stderr}`);
    return stdout;
  };

  const commit = await resolve(`${ref}^{commit}`);
  if (!commit)
    throw invalidInput(`--config-from: there is no commit "${ref}" here. In a shallow clone, fetch it first.`);
  for (const folder of ancestors(cwd, root)) {
    const tree = await resolve(`${commit}:${relative(root, join(folder, ".flow"))}`);
    if (!tree) continue;
    const copy = join(store, tree);
    if (existsSync(copy)) return copy;

    mkdirSync(store, { recursive: true, mode: 0o700 });
    const draft = mkdtempSync(`${copy}-`);
    for (const entry of (await git(["ls-tree", "-r", "-z", "--full-tree", tree])).split("\0")) {
      const [, blob, path] = PLAIN_FILE.exec(entry) ?? [];
      if (!blob || !path || path.split("/").includes("..")) continue;
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      await git(["cat-file", "blob", blob], { stdoutFile: join(draft, path) });
    }
    if (existsSync(copy)) rmSync(draft, { recursive: true });
    else renameSync(draft, copy);
    return copy;
  }
  return null;
}

import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "./git.ts";

/** Has git ignore these files of a worktree, without changing a tracked file. Returns those that it did not before. */
export async function ignore(git: Git, commonDir: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { stdout } = await git.attempt(["check-ignore", "-z", "--stdin"], { stdin: files.join("\0") });
  const ignored = new Set(stdout.split("\0"));
  const added = files.filter((file) => !ignored.has(file));
  if (added.length > 0) {
    const patterns = added.map((file) => `/${file.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}\n`);
    mkdirSync(join(commonDir, "info"), { recursive: true });
    appendFileSync(join(commonDir, "info", "exclude"), `\n${patterns.join("")}`);
  }
  return added;
}

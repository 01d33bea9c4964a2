import { readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import isBinaryPath from "is-binary-path";
import { invalidInput } from "../../engine/errors.ts";
import type { Git } from "./git.ts";
import { type FileDiff, parsePatch } from "./patch.ts";

const LIMIT_MB = 128;
const PATHS_PER_CALL = 500;
const LEAST_READABLE = 0.95;

/** Each of these overrides a setting with which a user could change what a diff shows. */
export const PLAIN_DIFF = [
  "diff",
  "--no-ext-diff",
  "--no-textconv",
  "--no-color",
  "--no-relative",
  "--src-prefix=a/",
  "--dst-prefix=b/",
  "--inter-hunk-context=0",
  "--diff-algorithm=myers",
  "--find-renames",
  "--submodule=short",
  "--ignore-submodules=dirty",
  "-O/dev/null",
];

export function forPlainDiffs(git: Git): Git {
  return git.with({
    env: { GIT_DIFF_OPTS: undefined, GIT_LITERAL_PATHSPECS: "1" },
    config: { "core.quotePath": "false", "diff.suppressBlankEmpty": "false", "diff.autoRefreshIndex": "true" },
  });
}

/** What changed between two trees, or between one and the working tree. `folder` is for a temporary file. */
export async function diff(git: Git, trees: string[], folder: string): Promise<FileDiff[]> {
  const files = await readDiff(git, [...trees, "--"], folder);
  if (!files) {
    throw invalidInput(`The diff is over ${LIMIT_MB} MB. Choose a smaller range, or have git ignore the large files.`);
  }

  // Git calls any text binary for one NUL, or for a line in .gitattributes, which the change itself may have added.
  const doubted = files.filter((file) => file.binary && !isBinaryPath(file.path));
  const asText = new Map<string, FileDiff>();
  for (let at = 0; at < doubted.length; at += PATHS_PER_CALL) {
    const paths = doubted.slice(at, at + PATHS_PER_CALL).flatMap((file) => [file.oldPath, file.path]);
    const reread = await readDiff(git, ["--text", ...trees, "--", ...paths], folder);
    for (const file of reread?.filter(readsAsText) ?? []) asText.set(file.path, file);
  }
  return files.map((file) => asText.get(file.path) ?? file);
}

function readsAsText({ hunks }: FileDiff): boolean {
  const text = hunks.map((hunk) => hunk.lines.join("\n")).join("\n");
  return !text.includes("\0") || text.replace(/[\0\ufffd]/g, "").length > text.length * LEAST_READABLE;
}

/** Null if it is over the limit. */
async function readDiff(git: Git, args: string[], folder: string): Promise<FileDiff[] | null> {
  const file = join(folder, "git.diff");
  try {
    await forPlainDiffs(git).run([...PLAIN_DIFF, "--unified=3", ...args], { stdoutFile: file });
    return (await stat(file)).size > LIMIT_MB * 2 ** 20 ? null : parsePatch(await readFile(file, "utf8"));
  } finally {
    await rm(file, { force: true });
  }
}

import { readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { invalidInput } from "../../engine/errors.ts";
import { attributeOf } from "./attributes.ts";
import type { Git } from "./git.ts";
import { type FileDiff, parsePatch } from "./patch.ts";

const LIMIT_MB = 128;
const PATHS_PER_CALL = 500;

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

  // A line in .gitattributes, which the change itself may have added, makes git call any text binary.
  const binary = files.filter((file) => file.binary);
  const attributes = await attributeOf(
    git,
    "diff",
    binary.map((file) => file.path),
    "working tree",
  );
  const doubted = binary.filter((file) => attributes.get(file.path) !== "unspecified");
  const asText = new Map<string, FileDiff>();
  for (let at = 0; at < doubted.length; at += PATHS_PER_CALL) {
    const paths = doubted.slice(at, at + PATHS_PER_CALL).flatMap((file) => [file.oldPath, file.path]);
    for (const file of await readDiff(git, ["--text", ...trees, "--", ...paths], folder)) {
      if (!file.hunks.some((hunk) => hunk.lines.some((line) => line.includes("\0")))) asText.set(file.path, file);
    }
  }
  return files.map((file) => asText.get(file.path) ?? file);
}

async function readDiff(git: Git, args: string[], folder: string): Promise<FileDiff[]> {
  const file = join(folder, "git.diff");
  try {
    await forPlainDiffs(git).run([...PLAIN_DIFF, "--unified=3", ...args], { stdoutFile: file });
    if ((await stat(file)).size > LIMIT_MB * 2 ** 20) {
      throw invalidInput(
        `The diff is over ${LIMIT_MB} MB. Choose a smaller range, or have git ignore the large files.`,
      );
    }
    return parsePatch(await readFile(file, "utf8"));
  } finally {
    await rm(file, { force: true });
  }
}

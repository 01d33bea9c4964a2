import { FlowError } from "../../engine/errors.ts";
import { oneLine } from "../../engine/text.ts";
import { conflictedFiles } from "../../tools/git/changes.ts";
import type { Git } from "../../tools/git/git.ts";

/** A user's settings could otherwise move other branches, stash, reorder, or resolve a conflict unseen. */
const PLAIN_REBASE = {
  "rebase.backend": "merge",
  "rebase.updateRefs": "false",
  "rebase.autoStash": "false",
  "rebase.autoSquash": "false",
  "rebase.rebaseMerges": "false",
  "rerere.enabled": "false",
};

/**
 * Replays the commits after `after` on top of `onto`, and asks `resolve` about each conflict. Returns the files of
 * the first one that it could not resolve. The rebase is then still open.
 */
export async function replay(
  plain: Git,
  { onto, after }: { onto: string; after: string },
  resolve: (files: string[]) => Promise<boolean>,
): Promise<string[]> {
  const git = plain.with({ config: PLAIN_REBASE, env: { GIT_SEQUENCE_EDITOR: "true" } });
  let result = await git.attempt(["rebase", "--quiet", "--onto", onto, after]);
  while (result.exit_code !== 0) {
    const files = await conflictedFiles(git);
    if (files.length === 0) {
      const said = result.stderr.replace(/^hint:.*$/gm, "");
      throw new FlowError("git_failed", `git rebase failed: ${oneLine(said, 600)}`);
    }
    if (!(await resolve(files))) return files;
    result = await git.attempt(["rebase", "--continue"]);
  }
  return [];
}

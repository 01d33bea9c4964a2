import { FlowError } from "../../engine/errors.ts";
import { withExec } from "../../engine/process/supervisor.ts";
import { oneLine } from "../../engine/text.ts";
import { conflictedFiles, operationIn } from "../../tools/git/changes.ts";
import { Git } from "../../tools/git/git.ts";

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
 * the first one that it could not resolve. However it ends, no rebase is left open.
 */
export async function replay(
  plain: Git,
  { onto, after }: { onto: string; after: string },
  resolve: (files: string[]) => Promise<boolean>,
): Promise<string[]> {
  const git = plain.with({ config: PLAIN_REBASE, env: { GIT_SEQUENCE_EDITOR: "true" } });
  try {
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
  } finally {
    // A step that is being cancelled can start no program of its own.
    if (operationIn(git.dir)) await withExec(git.dir, (exec) => new Git(exec, git.dir).run(["rebase", "--abort"]));
  }
}

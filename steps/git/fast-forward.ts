import { existsSync } from "node:fs";
import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { oneLine } from "../../engine/text.ts";
import { isAncestor, resolveCommit, tipOf } from "../../tools/git/branches.ts";
import { operationIn } from "../../tools/git/changes.ts";
import { changeRepository, gitAt } from "../../tools/git/repository.ts";
import { worktreeOf } from "../../tools/git/worktrees.ts";
import { Note } from "../../tools/note.ts";
import { closed, text } from "../../tools/schema.ts";
import { undoHalfWritten } from "./half-written.ts";

export default defineStep({
  name: "git.fast_forward",
  description: "Moves a branch forward to a commit, wherever it is checked out. If it has the commit, it passes.",
  input: closed({ branch: text("The local branch to move."), to: text("The commit.") }),
  output: closed({ commit: text("That commit's id.") }),

  run: ({ branch, to }, context) =>
    changeRepository(context, async ({ git }) => {
      const commit = await resolveCommit(git, to);
      const tip = await tipOf(git, branch);
      if (!tip) throw invalidInput(`There is no local branch "${branch}".`);
      if (await isAncestor(git, commit, tip)) return { commit };
      if (!(await isAncestor(git, tip, commit))) {
        const message = `${branch} has moved on to commits that ${commit.slice(0, 7)} lacks. Rebase, and try again.`;
        context.fail({ code: "not_fast_forward", message });
      }

      const checkout = (await worktreeOf(git, branch))?.path;
      if (!checkout || !existsSync(checkout)) {
        await git.run(["update-ref", "-m", "flow: fast-forward", `refs/heads/${branch}`, commit, tip]);
        return { commit };
      }
      // Moving the ref alone would leave that checkout showing the new commits as undone.
      const operation = operationIn(checkout);
      if (operation) context.fail({ code: "dirty", message: `A ${operation} is in progress in ${checkout}.` });
      const flags = ["--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
      const target = gitAt(context.exec, checkout);
      const note = new Note<string>(context);
      if (note.read() === commit) await undoHalfWritten(target, tip, commit);
      note.write(commit);
      const merged = await target.attempt(["merge", ...flags, commit]);
      note.clear();
      if (merged.exit_code !== 0) {
        const message = `${branch} cannot move in ${checkout}. git said: ${oneLine(merged.stderr, 600)}`;
        context.fail({ code: "dirty", message });
      }
      return { commit };
    }),
});

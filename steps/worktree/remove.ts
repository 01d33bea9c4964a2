import { existsSync } from "node:fs";
import { join } from "node:path";
import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { tipOf } from "../../tools/git/branches.ts";
import { changeRepository } from "../../tools/git/repository.ts";
import { Note } from "../../tools/note.ts";
import { closed, flag, optionalText, text, withDefault } from "../../tools/schema.ts";
import { Worktrunk } from "../../tools/worktrunk/worktrunk.ts";
import { approveHooks, mergedInto } from "./inputs.ts";
import { describeUnsaved, findUnsaved, save } from "./unsaved.ts";

export default defineStep({
  name: "worktree.remove",
  description: "Removes a worktree and its branch. If a commit or a file would be lost, it fails and names them.",
  input: closed(
    {
      branch: text("The branch. Without one nothing is done, which suits a `finally` whose worktree.add failed."),
      path: text("Its worktree, in case that has left the branch."),
      merged_into: mergedInto,
      keep_branch: withDefault(flag("Remove only the worktree."), false),
      force: withDefault(flag("Save what would be lost under a ref, and go on."), false),
      approve_hooks: approveHooks,
    },
    ["branch", "path", "merged_into", "keep_branch", "force", "approve_hooks"],
  ),
  output: closed({ saved: optionalText("The ref that holds what `force` saved.") }),

  run: ({ branch, force, approve_hooks, ...input }, context) =>
    changeRepository(context, async ({ git, root }) => {
      if (!branch) return { saved: null };
      const unsaved = await findUnsaved(git, { branch, ...input });
      const { worktree, checkout, files, nested } = unsaved;
      if (worktree?.isMain) throw invalidInput(`"${branch}" is checked out in the repository itself, which stays.`);
      if (worktree?.path === root) throw invalidInput(`This step runs in ${root}, so it cannot remove it.`);

      const note = new Note<string>(context);
      const lost = describeUnsaved(unsaved);
      if (lost && (!force || nested.length > 0)) {
        context.fail({ code: "unsaved_work", message: `${worktree?.path ?? branch} stays, because it has ${lost}.` });
      }
      // An attempt that was killed half-way has saved more than is left now.
      const saved =
        lost && (checkout || !note.read()) ? await save(git, branch, unsaved, context.attemptDir) : note.read();
      if (saved) note.write(saved);

      if (worktree) {
        // git wants force for any worktree with submodules, however clean.
        const needsForce = files.length > 0 || existsSync(join(worktree.path, ".gitmodules"));
        const isOnBranch = checkout !== null && worktree.branch === branch && unsaved.tips.length === 1;
        const worktrunk = isOnBranch ? await Worktrunk.open(context, root, approve_hooks) : null;
        if (worktrunk) await worktrunk.remove(branch, needsForce);
        else await git.run(["worktree", "remove", ...(needsForce ? ["--force"] : []), worktree.path]);
      }
      const tip = input.keep_branch ? null : await tipOf(git, branch);
      if (tip && tip !== unsaved.tips[0]) {
        context.fail({
          code: "unsaved_work",
          message: `The branch ${branch} stays, because it has just got a commit.`,
        });
      }
      if (tip) await git.run(["branch", "--quiet", "--delete", "--force", "--", branch]);
      return { saved };
    }),
});

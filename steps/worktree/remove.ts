import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { tipOf } from "../../tools/git/branches.ts";
import { changeRepository } from "../../tools/git/repository.ts";
import { saveWork } from "../../tools/git/save.ts";
import { Note } from "../../tools/note.ts";
import { closed, flag, optionalText, text, withDefault } from "../../tools/schema.ts";
import { Worktrunk } from "../../tools/worktrunk/worktrunk.ts";
import { approveHooks, mergedInto } from "./inputs.ts";
import { describeUnsaved, findUnsaved } from "./unsaved.ts";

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
      const { worktree, checkout, tips, files, nested } = unsaved;
      if (worktree?.isMain) throw invalidInput(`"${branch}" is checked out in the repository itself, which stays.`);
      if (worktree?.path === root) throw invalidInput(`This step runs in ${root}, so it cannot remove it.`);
      const stay = (reason: string): never =>
        context.fail({ code: "unsaved_work", message: `${checkout?.dir ?? branch} stays, because it ${reason}.` });
      if (worktree && worktree.locked !== null) stay('is locked. "git worktree unlock" frees it');
      const lost = describeUnsaved(unsaved);
      if (lost && (!force || nested.length > 0)) stay(`has ${lost}`);

      const note = new Note<{ saved: string | null; trash: string | null }>(context);
      let { saved = null, trash = null } = note.read() ?? {};
      // Once the checkout is gone, an earlier attempt has saved more than is left.
      if (lost && (checkout || !saved)) saved = await saveWork(git, { branch, tips, checkout }, context.attemptDir);
      if (checkout) trash = `${checkout.dir}.removed-${randomUUID().slice(0, 8)}`;
      note.write({ saved, trash });

      const isOnBranch = checkout && worktree?.branch === branch && tips.length === 1;
      const worktrunk = isOnBranch && (await Worktrunk.open(context, root, approve_hooks));
      if (worktrunk) {
        // git wants force for any worktree with submodules, however clean.
        await worktrunk.remove(branch, files.length > 0 || existsSync(join(checkout.dir, ".gitmodules")));
      } else if (worktree) {
        // A worktree that is half deleted would look like one with changes, so it leaves its place all at once.
        if (checkout && trash) renameSync(checkout.dir, trash);
        await git.run(["worktree", "remove", worktree.path]);
      }
      if (trash) await rm(trash, { recursive: true, force: true, maxRetries: 3 });

      const tip = input.keep_branch ? null : await tipOf(git, branch);
      if (tip && tip !== tips[0]) stay("has just got a commit");
      if (tip) await git.run(["branch", "--quiet", "--delete", "--force", "--", branch]);
      return { saved };
    }),
});

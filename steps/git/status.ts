import { defineStep } from "../../engine/step-type.ts";
import { changesOf, operationIn } from "../../tools/git/changes.ts";
import { openRepository } from "../../tools/git/repository.ts";
import { commitOf, currentBranch } from "../../tools/git/revisions.ts";
import { closed, flag, optionalText, texts } from "../../tools/schema.ts";

export default defineStep({
  name: "git.status",
  description: "Tells where the working tree stands.",
  effects: false,
  input: closed({}),
  output: closed({
    branch: optionalText("Null when HEAD is detached."),
    commit: optionalText("HEAD. Null before the first commit."),
    edited: texts("Tracked files with uncommitted changes."),
    untracked: texts("Files that git neither tracks nor ignores."),
    operation: optionalText("What has stopped half-way: rebase, merge, cherry-pick or revert."),
    clean: flag("Nothing is edited, untracked or half-way."),
  }),

  async run(_input, context) {
    const { git, root } = openRepository(context);
    const [branch, commit, changes] = await Promise.all([currentBranch(git), commitOf(git, "HEAD"), changesOf(git)]);
    const operation = operationIn(root);
    const clean = changes.edited.length + changes.untracked.length === 0 && operation === null;
    return { branch, commit, ...changes, operation, clean };
  },
});

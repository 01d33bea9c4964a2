import { defineStep } from "../../engine/step-type.ts";
import { openRepository } from "../../tools/git/repository.ts";
import { closed, optionalText, text, texts } from "../../tools/schema.ts";
import { mergedInto } from "./inputs.ts";
import { describeUnsaved, findUnsaved } from "./unsaved.ts";

export default defineStep({
  name: "worktree.inspect",
  description: "Tells what removing a worktree and its branch would lose.",
  effects: false,
  input: closed(
    {
      branch: text("The branch."),
      path: text("Its worktree, in case that has left the branch."),
      merged_into: mergedInto,
    },
    ["path", "merged_into"],
  ),
  output: closed({
    commits: texts("Those on no other branch, remote or tag, each as its short id and subject."),
    files: texts("Edited and untracked files. Ignored ones do not count."),
    unsaved: optionalText("Both, as a phrase. Null if nothing would be lost."),
  }),

  async run(input, context) {
    const unsaved = await findUnsaved(openRepository(context).git, input);
    return { commits: unsaved.commits, files: unsaved.files, unsaved: describeUnsaved(unsaved) };
  },
});

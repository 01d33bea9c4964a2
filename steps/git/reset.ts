import { defineStep } from "../../engine/step-type.ts";
import { resolveCommit } from "../../tools/git/branches.ts";
import { changeRepository } from "../../tools/git/repository.ts";
import { closed, text } from "../../tools/schema.ts";

export default defineStep({
  name: "git.reset",
  description: "Moves the current branch from one commit to another, as to undo a rebase. It drops no edit.",
  input: closed({
    from: text("Where the branch is expected. If it has moved on, the step fails and changes nothing."),
    to: text("Where it goes."),
  }),
  output: closed({ commit: text("HEAD afterwards.") }),

  run: (input, context) =>
    changeRepository(context, async ({ git }) => {
      const [head, commit] = [await resolveCommit(git, "HEAD"), await resolveCommit(git, input.to)];
      if (head === commit) return { commit };
      if (head !== (await resolveCommit(git, input.from))) {
        context.fail({ code: "moved", message: `HEAD has moved on to ${head.slice(0, 7)}, and is left there.` });
      }
      await git.run(["reset", "--quiet", "--keep", commit]);
      return { commit };
    }),
});

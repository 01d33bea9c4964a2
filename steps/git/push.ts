import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { lastLines } from "../../engine/text.ts";
import { tipOf } from "../../tools/git/branches.ts";
import { changeRepository } from "../../tools/git/repository.ts";
import { currentBranch, remotes } from "../../tools/git/revisions.ts";
import { closed, flag, text, withDefault } from "../../tools/schema.ts";

export default defineStep({
  name: "git.push",
  description: "Pushes a branch to the branch of the same name on a remote.",
  input: closed(
    {
      branch: text("By default, the current one."),
      remote: text("By default origin, or else the first."),
      rebased: withDefault(flag("Replace what this branch pushed before. Others' commits are never replaced."), false),
    },
    ["branch", "remote", "rebased"],
  ),
  output: closed({ remote: text("Where it went."), branch: text("The branch."), commit: text("What was pushed.") }),

  run: (input, context) =>
    changeRepository(context, async ({ git }) => {
      const remote = input.remote ?? (await remotes(git))[0];
      if (!remote) throw invalidInput('There is no remote to push to. Add one with "git remote add origin URL".');
      const branch = input.branch ?? (await currentBranch(git));
      const commit = branch && (await tipOf(git, branch));
      if (!branch || !commit)
        throw invalidInput(`There is no branch ${branch ? `"${branch}"` : "checked out"} to push.`);

      const ref = `refs/heads/${branch}`;
      const isTracking = await git.ask(["config", `branch.${branch}.remote`]);
      const flags = [
        ...(input.rebased ? ["--force-with-lease", "--force-if-includes"] : []),
        ...(isTracking ? [] : ["--set-upstream"]),
      ];
      const pushed = await git.attempt(["push", "--porcelain", ...flags, "--end-of-options", remote, `${ref}:${ref}`]);
      if (pushed.exit_code === 0) return { remote, branch, commit };

      const refusal = /^!\t.*\t(.*)$/m.exec(pushed.stdout)?.[1];
      const said = lastLines(pushed.stderr.replace(/^hint:.*\n?/gm, ""), 8);
      if (!refusal) return context.error({ code: "git_failed", message: `git push failed: ${said}` });
      const advice = refusal.startsWith("[rejected]") ? "Fetch, take in its commits, and push again." : said;
      return context.fail({
        code: "push_rejected",
        message: `${remote} did not take ${branch}: ${refusal}. ${advice}`,
      });
    }),
});

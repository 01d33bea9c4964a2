import { defineStep } from "../../engine/step-type.ts";
import { resolveCommit } from "../../tools/git/branches.ts";
import { openRepository } from "../../tools/git/repository.ts";
import { closed, text } from "../../tools/schema.ts";

export default defineStep({
  name: "git.squash",
  description: "Makes one commit out of several, and moves no branch. A single commit stays as it is.",
  input: closed({
    from: text("The commit before the first."),
    to: text("The last commit."),
    subject: text("The first line of the message. The commits' own subjects follow it."),
  }),
  output: closed({ commit: text("It has the files of `to`, and the author of the first commit.") }),

  async run(input, context) {
    const { git } = openRepository(context);
    const to = await resolveCommit(git, input.to);
    const parent = await git.run(["merge-base", await resolveCommit(git, input.from), to]);
    const log = await git.records([
      "log",
      "-z",
      "--reverse",
      "--no-show-signature",
      "--format=%an%n%ae%n%s",
      `${parent}..${to}`,
    ]);
    if (log.length <= 1) return { commit: to };

    const commits = log.map((entry) => entry.split("\n"));
    const [name, email] = commits[0] ?? [];
    const message = `${input.subject}\n\n${commits.map(([, , subject]) => `- ${subject}\n`).join("")}`;
    // Unlike git commit, commit-tree does not look at this setting.
    const sign = (await git.ask(["config", "--bool", "commit.gpgSign"])) === "true" ? ["-S"] : [];
    const commit = await git.run(["commit-tree", ...sign, "-p", parent, `${to}^{tree}`], {
      stdin: message,
      env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email },
    });
    return { commit };
  },
});

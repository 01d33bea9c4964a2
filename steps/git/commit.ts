import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { lastLines } from "../../engine/text.ts";
import { conflictedFiles, operationIn } from "../../tools/git/changes.ts";
import type { Git } from "../../tools/git/git.ts";
import { changeRepository } from "../../tools/git/repository.ts";
import { commitOf } from "../../tools/git/revisions.ts";
import { listing } from "../../tools/listing.ts";
import { Note } from "../../tools/note.ts";
import { closed, flag, optionalText, text, texts } from "../../tools/schema.ts";

/** The commit that an attempt set out to make. */
interface Intent {
  parent: string | null;
  files: string[];
}

export default defineStep({
  name: "git.commit",
  description: "Commits everything that changed, new files included. With nothing to commit, it passes.",
  input: closed(
    {
      message: text("The commit message."),
      paths: texts("Commit only these, as git pathspecs from the top of the repository."),
    },
    ["paths"],
  ),
  output: closed({
    changed: flag("Whether there was anything to commit."),
    commit: optionalText("HEAD afterwards."),
    files: texts("The files in the commit."),
  }),

  run: ({ message, paths = [] }, context) =>
    changeRepository(context, async ({ git, root }) => {
      if (!message.trim()) throw invalidInput("The commit message is empty.");
      const conflicted = await conflictedFiles(git);
      if (conflicted.length > 0) {
        const unresolved = `The ${operationIn(root) ?? "working tree"} has conflicts in ${listing(conflicted)}.`;
        context.error({ code: "dirty", message: `${unresolved} Resolve them first.`, permanent: true });
      }

      await git.run(["add", "--all", "--", ...paths]);
      const staged = ["diff", "--cached", "--name-only", "--no-renames", "--ignore-submodules=dirty", "-z"];
      const files = await git.records([...staged, "--", ...paths]);
      const head = await commitOf(git, "HEAD");
      const note = new Note<Intent>(context);
      if (files.length === 0) {
        const earlier = await committedEarlier(git, head, note.read());
        return { changed: earlier.length > 0, commit: head, files: earlier };
      }

      note.write({ parent: head, files });
      const result = await git.attempt(["commit", "--quiet", "--file=-", "--", ...paths], { stdin: message });
      if (result.exit_code !== 0) {
        note.clear();
        const said = lastLines(`${result.stdout}\n${result.stderr}`, 20).trim();
        context.fail({ code: "commit_refused", message: `git did not commit. The changes are staged.\n${said}` });
      }
      return { changed: true, commit: await commitOf(git, "HEAD"), files };
    }),
});

/** The files that an attempt committed before it was killed. */
async function committedEarlier(git: Git, head: string | null, intent: Intent | null): Promise<string[]> {
  return intent && head !== intent.parent && (await commitOf(git, "HEAD^")) === intent.parent ? intent.files : [];
}

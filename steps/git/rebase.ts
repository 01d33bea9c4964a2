import { FlowError } from "../../engine/errors.ts";
import { withExec } from "../../engine/process/supervisor.ts";
import { defineStep } from "../../engine/step-type.ts";
import { isAncestor, resolveCommit } from "../../tools/git/branches.ts";
import { changesOf, operationIn } from "../../tools/git/changes.ts";
import type { Git } from "../../tools/git/git.ts";
import { isMergedInto } from "../../tools/git/merged.ts";
import { changeRepository, gitAt } from "../../tools/git/repository.ts";
import { commitOf, currentBranch } from "../../tools/git/revisions.ts";
import { listing } from "../../tools/listing.ts";
import { Note } from "../../tools/note.ts";
import { choice, closed, flag, text, texts, withDefault } from "../../tools/schema.ts";
import { resolveMechanically } from "./mechanical.ts";
import { abort, putBack, type Rebase } from "./put-back.ts";
import { replay } from "./replay.ts";

/** How many commits to look through for a part of the branch that was squash-merged. */
const MOST_SEARCHED = 30;

interface Progress extends Rebase {
  resolved: string[];
  isDone: boolean;
}

export default defineStep({
  name: "git.rebase",
  description: "Rebases the current branch. A conflict fails the step, names the files, and leaves all as it was.",
  input: closed(
    {
      onto: text("A branch or commit."),
      resolve: withDefault(flag("Resolve mechanical conflicts. Run your checks if `resolved` is not empty."), false),
      regenerate: {
        type: "object",
        additionalProperties: { type: "string" },
        description: "With `resolve`: a file's name, such as package-lock.json, and the command that makes it again.",
      },
      allow_conflict: withDefault(flag("Pass on a conflict too, for a workflow that reads `outcome`."), false),
    },
    ["resolve", "regenerate", "allow_conflict"],
  ),
  output: closed({
    outcome: choice("`merged`: `onto` has all of this branch's work, squashed or not, so it was left alone.", [
      "rebased",
      "up_to_date",
      "merged",
      "conflict",
    ]),
    commit: text("HEAD afterwards."),
    previous: text("HEAD before."),
    onto: text("The commit that `onto` named."),
    conflicts: texts("The files in conflict."),
    resolved: texts("The files whose conflicts were resolved."),
  }),

  run: (input, context) =>
    changeRepository(context, async ({ git }) => {
      const note = new Note<Progress>(context);
      const earlier = note.read();
      if (earlier && !earlier.isDone) await putBack(git, earlier, context);
      const branch = await requireClean(git);
      if (earlier && (await isJustDone(git, earlier))) return rebased(git, earlier);

      const [previous, onto] = [await resolveCommit(git, "HEAD"), await resolveCommit(git, input.onto)];
      const untouched = { commit: previous, previous, onto, conflicts: [], resolved: [] };
      if (await isAncestor(git, onto, previous)) return { ...untouched, outcome: "up_to_date" } as const;
      // A branch with no commits of its own just follows.
      if (!(await isAncestor(git, previous, onto)) && (await isMergedInto(git, previous, onto))) {
        return { ...untouched, outcome: "merged" } as const;
      }
      await refuseToFlatten(git, onto, input.onto);
      const after = (await lastMergedCommit(git, onto)) ?? onto;

      const progress: Progress = { branch, previous, onto, resolved: [], isDone: false };
      note.write(progress);
      let conflicts: string[];
      try {
        conflicts = await replay(git, { onto, after }, async (files) => {
          if (!input.resolve || !(await resolveMechanically(git, files, input.regenerate ?? {}, context))) return false;
          progress.resolved = [...new Set([...progress.resolved, ...files])];
          note.write(progress);
          return true;
        });
      } finally {
        // A step that is being cancelled can start no program of its own.
        if (context.signal.aborted) await withExec(git.dir, (exec) => putBack(gitAt(exec, git.dir), progress, context));
        else if (operationIn(git.dir)) await abort(git, progress);
        note.write({ ...progress, isDone: true });
      }
      if (conflicts.length === 0) return rebased(git, progress);

      const fields = { ...untouched, outcome: "conflict", conflicts } as const;
      if (input.allow_conflict) return fields;
      const message = `Conflicts with ${input.onto} in ${listing(conflicts)}. Nothing was changed.`;
      return context.fail({ code: "conflict", message, fields });
    }),
});

async function rebased(git: Git, { previous, onto, resolved }: Progress) {
  return {
    outcome: "rebased" as const,
    commit: await resolveCommit(git, "HEAD"),
    previous,
    onto,
    resolved,
    conflicts: [],
  };
}

/** Whether the last thing that moved the branch was that rebase. */
async function isJustDone(git: Git, { previous, onto }: Rebase): Promise<boolean> {
  return (await commitOf(git, "@{1}")) === previous && (await isAncestor(git, onto, "HEAD"));
}

/** Returns the current branch. */
async function requireClean(git: Git): Promise<string> {
  const refuse = (message: string): FlowError => new FlowError("dirty", message, { permanent: true });
  const operation = operationIn(git.dir);
  if (operation) throw refuse(`A ${operation} is in progress in ${git.dir}. Finish or abort it first.`);
  const branch = await currentBranch(git);
  if (!branch) throw refuse(`No branch is checked out in ${git.dir}. Switch to one first.`);
  const { edited } = await changesOf(git);
  if (edited.length > 0) throw refuse(`There are uncommitted changes to ${listing(edited)}. Commit them first.`);
  return branch;
}

/** A rebase leaves merge commits out, and with them any change that was made in the merge itself. */
async function refuseToFlatten(git: Git, onto: string, name: string): Promise<void> {
  for (const merge of (await git.run(["rev-list", "--merges", `${onto}..HEAD`])).split("\n").filter(Boolean)) {
    if (!(await git.run(["diff-tree", "--cc", "--no-commit-id", merge]))) continue;
    const message = `The merge commit ${merge.slice(0, 7)} has changes of its own, which a rebase would drop.`;
    throw new FlowError("merge_commit", `${message} Merge ${name} into this branch instead.`, { permanent: true });
  }
}

/** Where a branch went on after it was squash-merged. Replaying what came before would only conflict with itself. */
async function lastMergedCommit(git: Git, onto: string): Promise<string | undefined> {
  if ((await git.ask(["merge-tree", "--write-tree", onto, "HEAD"])) !== null) return undefined;
  const commits = await git.run([
    "rev-list",
    "--first-parent",
    "--skip=1",
    `--max-count=${MOST_SEARCHED}`,
    `${onto}..HEAD`,
  ]);
  for (const commit of commits.split("\n").filter(Boolean)) {
    if (await isMergedInto(git, commit, onto)) return commit;
  }
  return undefined;
}

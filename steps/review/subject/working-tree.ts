import { invalidInput } from "../../../engine/errors.ts";
import { diff } from "../../../tools/git/diff.ts";
import { commitOf, currentBranch, emptyTree } from "../../../tools/git/revisions.ts";
import { includeUntracked, withScratchIndex } from "../../../tools/git/scratch-index.ts";
import type { Resolved, Subject } from "./change.ts";
import { commitMessages, forkPoint } from "./commits.ts";
import type { GitRequest } from "./resolve.ts";

/** This branch against its base, with uncommitted and untracked files. */
export async function resolveWorkingTree(request: GitRequest): Promise<Resolved> {
  const { git } = request;
  const [head, branch] = await Promise.all([commitOf(git, "HEAD"), currentBranch(git)]);
  const base = head && (await forkPoint(git, { commit: head, branch }, request.base));
  const name = branch ?? `commit-${head?.slice(0, 7)}`;
  return read(request, { kind: "working_tree", name, base, head, url: null }, name);
}

export function resolveUncommitted(request: GitRequest): Promise<Resolved> {
  return sinceLastCommit(request, "uncommitted");
}

export function resolveStaged(request: GitRequest): Promise<Resolved> {
  return sinceLastCommit(request, "staged");
}

async function sinceLastCommit(request: GitRequest, kind: "staged" | "uncommitted"): Promise<Resolved> {
  const { git } = request;
  const [head, branch] = await Promise.all([commitOf(git, "HEAD"), currentBranch(git)]);
  const base = head && request.base ? await forkPoint(git, { commit: head, branch }, request.base) : head;
  // The next commit starts a new series of rounds.
  const task = [kind, branch, head?.slice(0, 7)].filter(Boolean).join("-");
  return read(request, { kind, name: `the ${kind} changes`, base, head, url: null }, task);
}

async function read({ git, context }: GitRequest, subject: Subject, task: string): Promise<Resolved> {
  const base = subject.base ?? (await emptyTree(git));
  const description = subject.head && subject.base ? await commitMessages(git, subject.base, subject.head) : "";

  return withScratchIndex(git, { folder: context.dir }, async (scratch) => {
    const common = { subject, task, root: git.dir, description };
    if (subject.kind !== "staged") {
      await includeUntracked(scratch);
      return { ...common, tree: null, files: await diff(scratch, [base], context.dir) };
    }
    if (await scratch.run(["ls-files", "--unmerged"])) {
      throw invalidInput('The index has unresolved conflicts. Resolve them, or review "uncommitted".');
    }
    const tree = await scratch.run(["write-tree"]);
    return { ...common, tree, files: await diff(git, [base, tree], context.dir) };
  });
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { plural } from "../../engine/text.ts";
import { tipOf } from "../../tools/git/branches.ts";
import { uncommittedFiles } from "../../tools/git/changes.ts";
import type { Git } from "../../tools/git/git.ts";
import { isMergedInto } from "../../tools/git/merged.ts";
import { gitAt } from "../../tools/git/repository.ts";
import { commitOf } from "../../tools/git/revisions.ts";
import { listWorktrees, type Worktree } from "../../tools/git/worktrees.ts";
import { listing } from "../../tools/listing.ts";

export interface Removal {
  branch: string;
  /** For a worktree that may have left its branch. */
  path?: string;
  merged_into?: string;
  keep_branch?: boolean;
}

/** What exists only in a worktree and on its branch. */
export interface Unsaved {
  worktree: Worktree | undefined;
  /** Null if its folder is gone. */
  checkout: Git | null;
  /** The branch's commit, and HEAD if that is elsewhere. */
  tips: string[];
  /** Each as its short id and subject. */
  commits: string[];
  files: string[];
  /** Repositories within the worktree that hold work of their own, which no commit of this one can save. */
  nested: string[];
}

export async function findUnsaved(git: Git, { branch, path, merged_into, keep_branch }: Removal): Promise<Unsaved> {
  const worktrees = await listWorktrees(git);
  const worktree = worktrees.find((each) => each.path === path) ?? worktrees.find((each) => each.branch === branch);
  const checkout = worktree && existsSync(worktree.path) ? gitAt(git.exec, worktree.path) : null;
  const found = [await tipOf(git, branch), checkout && (await commitOf(checkout, "HEAD"))];
  const tips = [...new Set(found.filter((tip) => tip !== null))];

  const target = merged_into ? await tipOf(git, merged_into) : null;
  const elsewhere = [...(keep_branch ? [] : [`--exclude=${branch}`]), "--branches", "--remotes", "--tags"];
  const commits = new Set<string>();
  for (const tip of tips) {
    const own = await git.records(["log", "-z", "--no-show-signature", "--format=%h %s", tip, "--not", ...elsewhere]);
    if (own.length > 0 && !(target && (await isMergedInto(git, tip, target))))
      for (const each of own) commits.add(each);
  }

  const files = checkout ? await uncommittedFiles(checkout) : [];
  return {
    worktree,
    checkout,
    tips,
    commits: [...commits],
    files,
    nested: checkout ? await nestedWork(checkout, files) : [],
  };
}

/** A phrase that names it all, or null if there is nothing. */
export function describeUnsaved({ commits, files, nested }: Unsaved): string | null {
  const parts = [
    commits.length > 0 && `${plural(commits.length, "unmerged commit")} (${listing(commits)})`,
    files.length > 0 && `${plural(files.length, "uncommitted file")} (${listing(files)})`,
    nested.length > 0 && `work in the nested repository ${listing(nested)}`,
  ];
  return parts.filter(Boolean).join(" and ") || null;
}

async function nestedWork(checkout: Git, files: string[]): Promise<string[]> {
  const changed = files.filter((file) => existsSync(join(checkout.dir, file, ".git")));
  if (!existsSync(join(checkout.dir, ".gitmodules"))) return changed;
  // A submodule's repository is kept with the worktree, so commits that it never pushed would go too.
  const script = 'test -z "$(git rev-list -1 HEAD --branches --not --remotes --tags)" || echo "$displaypath"';
  const unpushed = await checkout.run(["submodule", "foreach", "--quiet", "--recursive", script]);
  return [...new Set([...changed, ...unpushed.split("\n").filter(Boolean)])];
}

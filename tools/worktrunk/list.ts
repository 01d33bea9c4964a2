import { FlowError } from "../../engine/errors.ts";
import type { StepContext } from "../../engine/step-type.ts";
import { hasWorktrunk, wt } from "./worktrunk.ts";

const KINDS_OF_CHANGE = ["staged", "modified", "untracked", "renamed", "deleted", "conflicted"];

type Changes = Record<string, unknown> | null;

/** The user's `list.json-schema` setting chooses between these. */
type Schema1 = { path?: string; working_tree?: Changes }[];
type Schema2 = { items: { worktree?: { path: string; changes?: Changes } }[] };

/** Whether each worktree, by path, has uncommitted changes, from one call. It lacks those that `wt` cannot tell. */
export async function dirtyByPath(context: Pick<StepContext, "exec" | "env" | "cwd">): Promise<Map<string, boolean>> {
  const dirty = new Map<string, boolean>();
  if (!hasWorktrunk(context.env)) return dirty;
  const listed = await wt<Schema1 | Schema2>(context.exec, ["list"], { cwd: context.cwd }).catch((thrown) => {
    if (thrown instanceof FlowError && thrown.code === "wt_failed") return [];
    throw thrown;
  });
  const worktrees = Array.isArray(listed)
    ? listed.map(({ path, working_tree }) => ({ path, changes: working_tree }))
    : listed.items.flatMap(({ worktree }) => worktree ?? []);
  for (const { path, changes } of worktrees) {
    if (path && changes)
      dirty.set(
        path,
        KINDS_OF_CHANGE.some((kind) => changes[kind]),
      );
  }
  return dirty;
}

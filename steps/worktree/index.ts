import type { StepCatalog } from "../../engine/step-type.ts";

export const worktreeSteps: StepCatalog = {
  "worktree.add": () => import("./add.ts"),
  "worktree.inspect": () => import("./inspect.ts"),
  "worktree.remove": () => import("./remove.ts"),
  "worktree.configure": () => import("./configure.ts"),
};

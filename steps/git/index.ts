import type { StepCatalog } from "../../engine/step-type.ts";

export const gitSteps: StepCatalog = {
  "git.clone": () => import("./clone.ts"),
  "git.status": () => import("./status.ts"),
  "git.commit": () => import("./commit.ts"),
  "git.fetch": () => import("./fetch.ts"),
  "git.rebase": () => import("./rebase.ts"),
  "git.reset": () => import("./reset.ts"),
  "git.squash": () => import("./squash.ts"),
  "git.fast_forward": () => import("./fast-forward.ts"),
  "git.push": () => import("./push.ts"),
};

import type { StepCatalog } from "../../engine/step-type.ts";

export const gitSteps: StepCatalog = {
  "git.commit": () => import("./commit.ts"),
};

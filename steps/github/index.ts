import type { StepCatalog } from "../../engine/step-type.ts";

export const githubSteps: StepCatalog = {
  "github.pull_request": () => import("./pull-request.ts"),
};

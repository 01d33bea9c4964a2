import type { StepCatalog } from "../../engine/step-type.ts";

export const planSteps: StepCatalog = {
  "plan.check": () => import("./check.ts"),
  "plan.write": () => import("./write.ts"),
  "plan.read": () => import("./read.ts"),
  "plan.select": () => import("./select.ts"),
  "plan.update": () => import("./update.ts"),
};

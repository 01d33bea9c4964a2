import type { StepCatalog } from "../../engine/step-type.ts";

export const agentSteps: StepCatalog = {
  "agent.run": () => import("./run.ts"),
  "agent.thread": () => import("./thread.ts"),
};

import type { StepCatalog } from "../../engine/step-type.ts";

export const projectSteps: StepCatalog = {
  "project.detect": () => import("./detect.ts"),
  "project.configure": () => import("./configure.ts"),
  "project.install": () => import("./install.ts"),
  "project.check": () => import("./check.ts"),
  "project.probe": () => import("./probe.ts"),
};

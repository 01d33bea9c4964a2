import type { StepCatalog } from "../../engine/step-type.ts";

export const workerSteps: StepCatalog = {
  "worker.vet": () => import("./vet.ts"),
  "worker.team": () => import("./team.ts"),
  "worker.register": () => import("./register.ts"),
  "worker.find": () => import("./find.ts"),
  "worker.list": () => import("./list.ts"),
  "worker.choose": () => import("./choose.ts"),
  "worker.ready": () => import("./ready.ts"),
  "worker.update": () => import("./update.ts"),
  "worker.forget": () => import("./forget.ts"),
};

import type { StepCatalog } from "../../engine/step-type.ts";

export const workerSteps: StepCatalog = {};

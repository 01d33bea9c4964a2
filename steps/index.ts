import type { StepCatalog } from "../engine/step-type.ts";
import { agentSteps } from "./agent/index.ts";
import { reviewSteps } from "./review/index.ts";

export const builtInSteps: StepCatalog = { ...agentSteps, ...reviewSteps };

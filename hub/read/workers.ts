import { withExec } from "../../engine/process/supervisor.ts";
import type { Project } from "../../library/project.ts";
import { surveyWorkers, type WorkerStatus } from "../../tools/workers/survey.ts";

/** It asks git and the terminals about each, so a view reads this only while it shows them. */
export function readWorkers({ cwd }: Project): Promise<WorkerStatus[]> {
  return withExec(cwd, (exec) => surveyWorkers({ cwd, exec, env: process.env as Record<string, string> }));
}

import { dotted } from "../../engine/record/describe.ts";
import type { WorkerStatus } from "../../tools/workers/survey.ts";

export const WORKERS_POLL_MS = 5000;

export function workerProgress({ ahead, behind, dirty }: WorkerStatus): string {
  return dotted(ahead !== null && `${ahead} ahead`, behind && `${behind} behind`, dirty && "uncommitted files");
}

import { existsSync, writeFileSync } from "node:fs";
import { Job } from "./job.ts";

/** What there is to wait for: a job, and if that is an agent, its first turn after this one. */
export interface Ticket {
  job: Job;
  after: number;
}

/** The `job` field of a step. */
export function formatTicket({ job, after }: Ticket): string {
  return after ? `${job.id}@${after}` : job.id;
}

export function findTicket(text: string): Ticket | null {
  const [id = "", after] = text.split("@");
  const job = Job.find(id);
  return job && { job, after: Number(after) || 0 };
}

/** Notes that its result has been reported. From then on, running the step that sent it again sends it again. */
export function markCollected(ticket: Ticket): void {
  writeFileSync(collectedFile(ticket), "");
}

export function isCollected(ticket: Ticket): boolean {
  return existsSync(collectedFile(ticket));
}

function collectedFile({ job, after }: Ticket): string {
  return job.path(`collected-${after}`);
}

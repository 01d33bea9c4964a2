import { JournalReader } from "../../../engine/record/journal.ts";
import type { StepContext } from "../../../engine/step-type.ts";
import { loadRecord, saveRecord } from "../store.ts";
import { Job } from "./job.ts";

/** What there is to wait for: a job, and if that is an agent, its first turn after this one. */
export interface Ticket {
  job: Job;
  after: number;
}

/** The step that last began to wait for a ticket. */
interface Waiter {
  runDir: string;
  path: string;
  since: number;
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

export function noteWaiter(ticket: Ticket, { run, path }: StepContext): void {
  saveRecord(waiterFile(ticket), { runDir: run.dir, path, since: Date.now() } satisfies Waiter);
}

/** Whether the end of the work is in a journal. A mark of the waiter's own could be made just before it is killed. */
export function isReported(ticket: Ticket): boolean {
  const waiter = loadRecord<Waiter>(waiterFile(ticket));
  if (!waiter) return false;
  for (const event of new JournalReader(waiter.runDir).read()) {
    if (event.type !== "step.finished" || event.path !== waiter.path || event.time < waiter.since) continue;
    if (event.status === "passed" || event.status === "failed" || event.error?.code === "closed") return true;
  }
  return false;
}

function waiterFile({ job, after }: Ticket): string {
  return job.path(`waiter-${after}.json`);
}

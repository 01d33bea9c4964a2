import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "../../../engine/errors.ts";
import { lockHolder, tryLock, withLock } from "../../../engine/lock.ts";
import { entryIds, numberedFiles } from "./history.ts";

// A named agent takes one turn at a time, in order. Each turn holds a ticket: a lock named after its entry in the
// history. The lowest ticket that is held has the agent, so a turn whose process died is simply passed over.

/** Runs `work` while no turn can join the queue, and gives it the id of the history's next entry. */
export function withQueueHeld<Value>(
  agentDir: string,
  signal: AbortSignal,
  work: (id: number) => Value,
): Promise<Value> {
  return withLock(join(agentDir, "queue.lock"), signal, async () => work((entryIds(agentDir).at(-1) ?? 0) + 1));
}

/** Only within `withQueueHeld`. Returns the function that gives the ticket back. */
export function takeTicket(agentDir: string, id: number): () => void {
  const discard = (ticket: number) =>
    rmSync(ticketPath(agentDir, ticket), { recursive: true, force: true, maxRetries: 3 });
  for (const ticket of numberedFiles(join(agentDir, "queue"))) if (!isQueued(agentDir, ticket)) discard(ticket);
  tryLock(ticketPath(agentDir, id));
  return () => discard(id);
}

/** The turn that has the agent, and then those that wait for it. */
export function queuedTurns(agentDir: string): number[] {
  return numberedFiles(join(agentDir, "queue")).filter((id) => isQueued(agentDir, id));
}

export function isQueued(agentDir: string, id: number): boolean {
  return lockHolder(ticketPath(agentDir, id)) !== null;
}

export function askToStop(agentDir: string, id: number): void {
  try {
    writeFileSync(join(ticketPath(agentDir, id), "stop"), "");
  } catch (thrown) {
    // It has ended by itself.
    if (errnoOf(thrown) !== "ENOENT") throw thrown;
  }
}

export function isAskedToStop(agentDir: string, id: number): boolean {
  return existsSync(join(ticketPath(agentDir, id), "stop"));
}

export function ticketPath(agentDir: string, id: number): string {
  return join(agentDir, "queue", String(id));
}

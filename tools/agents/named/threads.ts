import { join } from "node:path";
import { FlowError } from "../../../engine/errors.ts";
import { withLock } from "../../../engine/lock.ts";
import { readStored, store } from "./stored.ts";

export const MESSAGE_LIMIT = 20;

/** An agent's name, or null for people. */
export type Party = string | null;

export interface Thread {
  between: [Party, Party];
  /** Messages between two agents since a person last wrote to either. */
  unattended: number;
  closed: { by: Party; reason: "asked" | "limit" } | null;
}

export interface Message {
  agent: string;
  text?: string;
  action?: "close" | "reopen";
}

export function readThreads(stateDir: string): Thread[] {
  return readStored<{ threads: Thread[] }>(join(stateDir, "threads.json"))?.threads ?? [];
}

/** Applies a message to its thread, or throws if that refuses it. Returns the thread as the message leaves it. */
export function passThrough(stateDir: string, from: Party, message: Message, signal: AbortSignal): Promise<Thread> {
  return withLock(join(stateDir, "threads.lock"), signal, async () => {
    const threads = readThreads(stateDir);
    const thread = apply(threads, from, message);
    store(join(stateDir, "threads.json"), { threads });
    return thread;
  });
}

function apply(threads: Thread[], from: Party, { agent, text, action }: Message): Thread {
  const thread = findOrAdd(threads, from, agent);
  if (action === "close") {
    thread.closed ??= { by: from, reason: "asked" };
    return thread;
  }
  // Agents that could reopen a thread at its limit would never stop.
  if (thread.closed && (action !== "reopen" || thread.unattended >= MESSAGE_LIMIT)) throw refusal(thread, agent);
  thread.closed = null;

  if (from === null) {
    for (const other of threads.filter(({ between }) => between.includes(agent))) {
      other.unattended = 0;
      if (action === "reopen" && other.closed?.reason === "limit") other.closed = null;
    }
  } else if (text !== undefined && ++thread.unattended >= MESSAGE_LIMIT) {
    thread.closed = { by: null, reason: "limit" };
  }
  return thread;
}

function findOrAdd(threads: Thread[], from: Party, to: string): Thread {
  const found = threads.find(({ between: [a, b] }) => (a === from && b === to) || (a === to && b === from));
  if (found) return found;
  const added: Thread = { between: [from, to], unattended: 0, closed: null };
  threads.push(added);
  return added;
}

function refusal({ between, unattended, closed }: Thread, to: string): FlowError {
  const name = between.includes(null) ? `Your thread with ${to}` : `The thread between ${between.join(" and ")}`;
  const cause =
    closed?.reason === "limit"
      ? `closed itself after ${MESSAGE_LIMIT} messages with no person in between`
      : `was closed${closed?.by ? ` by ${closed.by}` : ""}`;
  const who = unattended >= MESSAGE_LIMIT ? "Only a person can reopen it" : "If it needs to go on, reopen it";
  const message = `${name} ${cause}, so nothing was sent. ${who}: flow send --reopen-thread ${to} TEXT`;
  return new FlowError("thread_closed", message, { permanent: true });
}

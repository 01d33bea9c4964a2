import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Failure } from "../../../engine/errors.ts";
import type { Usage } from "../usage.ts";
import { readStored, store } from "./stored.ts";

// What was said to a named agent and what it replied, one file an entry. It outlives the runs, which are cleaned up.

export type HistoryEntry = TurnEntry | ResetEntry;

interface Entry {
  /** From 1, in order. */
  id: number;
  time: number;
  backend: string;
}

export interface ResetEntry extends Entry {
  type: "reset";
}

export interface TurnEntry extends Entry {
  type: "turn";
  run: string;
  /** The agent that sent it. Null for a person or a workflow. */
  from: string | null;
  text: string;
  status: "queued" | "running" | "answered" | "error" | "interrupted";
  reply: string | null;
  error: Failure | null;
  usage: Usage | null;
  /** The path of the turn's transcript, in its run's folder. */
  transcript: string;
}

/** Oldest first. */
export function entryIds(agentDir: string): number[] {
  return numberedFiles(join(agentDir, "history"));
}

export function readEntry(agentDir: string, id: number): HistoryEntry | undefined {
  return readStored(entryPath(agentDir, id));
}

export function saveEntry(agentDir: string, entry: HistoryEntry): void {
  store(entryPath(agentDir, entry.id), entry);
}

/** The numbers that name a folder's entries, in order. */
export function numberedFiles(folder: string): number[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => Number(/^(\d+)(\.json)?$/.exec(name)?.[1]) || []).sort((a, b) => a - b);
}

function entryPath(agentDir: string, id: number): string {
  return join(agentDir, "history", `${id}.json`);
}

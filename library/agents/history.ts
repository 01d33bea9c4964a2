import { entryIds, type HistoryEntry, readEntry } from "../../tools/agents/named/history.ts";
import { isQueued } from "../../tools/agents/named/queue.ts";
import { type Block, readBlocks } from "../../tools/agents/named/transcript.ts";
import type { Project } from "../project.ts";
import { dirOf } from "./home.ts";

/** An agent's latest messages with their replies, oldest first. */
export function readHistory(project: Project, name: string, { limit = 50 }: { limit?: number } = {}): HistoryEntry[] {
  const dir = dirOf(project, name);
  return entryIds(dir)
    .slice(-limit)
    .flatMap((id) => {
      // The ticket is looked for first, so that a turn which ends in between is not taken for a crash.
      const isLive = isQueued(dir, id);
      const entry = readEntry(dir, id);
      const hasDied = entry?.type === "turn" && !isLive && (entry.status === "queued" || entry.status === "running");
      return hasDied ? { ...entry, status: "interrupted" } : (entry ?? []);
    });
}

/** One turn's thinking, tool calls and text so far. Empty once its run has been cleaned up. */
export function readTranscript(project: Project, name: string, id: number): Block[] {
  const entry = Number.isInteger(id) ? readEntry(dirOf(project, name), id) : undefined;
  return entry?.type === "turn" ? readBlocks(entry.transcript) : [];
}

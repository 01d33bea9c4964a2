import { newestFirst } from "./format/index.ts";
import type { RunRow } from "./read/run-row.ts";
import type { RosterState } from "./watch/roster.ts";

// What the page and the monitor hold, and how each change moves it on. The page loads this, so it needs no Node.

export interface Snapshot extends RosterState {
  /** The newest, and every one that is still open. */
  runs: RunRow[];
}

export type Change =
  | { type: "snapshot"; data: Snapshot }
  | { type: "run"; data: RunRow }
  | { type: "run_removed"; data: { run: string } }
  | { type: "agents"; data: RosterState };

export const EMPTY: Snapshot = { runs: [], agents: [], agents_error: null };

export function applyChange(state: Snapshot, { type, data }: Change): Snapshot {
  if (type === "snapshot") return data;
  if (type === "agents") return { ...state, ...data };
  if (type === "run") return withRuns(state, [data]);
  return { ...state, runs: state.runs.filter(({ run }) => run !== data.run) };
}

/** An answer that was slow on its way never replaces a newer one. */
export function withRuns(state: Snapshot, rows: RunRow[]): Snapshot {
  const runs = new Map(state.runs.map((row) => [row.run, row]));
  for (const row of rows) if (row.revision >= (runs.get(row.run)?.revision ?? 0)) runs.set(row.run, row);
  return { ...state, runs: [...runs.values()].sort(newestFirst) };
}

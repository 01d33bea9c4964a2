import { newestFirst } from "./format.ts";
import type { RunRow } from "./read/run-row.ts";

// What the page and the monitor hold, and how each change moves it on. The page loads this, so it needs no Node.

export interface Snapshot {
  /** The newest, and every one that is still open. */
  runs: RunRow[];
  /** How many the project had in all. */
  run_count: number;
}

export type Change =
  { type: "snapshot"; data: Snapshot } | { type: "run"; data: RunRow } | { type: "run_removed"; data: { run: string } };

export const EMPTY: Snapshot = { runs: [], run_count: 0 };

export function applyChange(state: Snapshot, { type, data }: Change): Snapshot {
  if (type === "snapshot") return data;
  if (type === "run") return withRuns(state, [data]);
  return { ...state, runs: state.runs.filter(({ run }) => run !== data.run), run_count: state.run_count - 1 };
}

/** An answer that was slow on its way never replaces a newer one. */
export function withRuns(state: Snapshot, rows: RunRow[]): Snapshot {
  const runs = new Map(state.runs.map((row) => [row.run, row]));
  for (const row of rows) if (row.revision >= (runs.get(row.run)?.revision ?? 0)) runs.set(row.run, row);
  return { ...state, runs: [...runs.values()].sort(newestFirst) };
}

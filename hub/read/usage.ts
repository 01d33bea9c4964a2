import { addUsage, NO_USAGE, type Usage } from "../../engine/record/usage.ts";
import type { RunRow } from "./run-row.ts";

export interface Total extends Usage {
  runs: number;
}

export interface UsageReport {
  total: Total;
  by_workflow: Record<string, Total>;
  /** By the UTC date on which a run started. */
  by_day: Record<string, Total>;
}

export function sumUsage(rows: RunRow[]): UsageReport {
  return {
    total: rows.reduce(withRun, NOTHING),
    by_workflow: sumBy(rows, ({ workflow }) => workflow),
    by_day: sumBy(rows, ({ started }) => started.slice(0, 10)),
  };
}

const NOTHING: Total = { runs: 0, ...NO_USAGE };

function sumBy(rows: RunRow[], keyOf: (row: RunRow) => string): Record<string, Total> {
  const totals = new Map<string, Total>();
  for (const row of rows) totals.set(keyOf(row), withRun(totals.get(keyOf(row)) ?? NOTHING, row));
  return Object.fromEntries(totals);
}

function withRun(total: Total, { usage }: RunRow): Total {
  const sum = addUsage(total, usage);
  const cost_complete = total.cost_complete && usage.cost_complete;
  // Runs that spent nothing must not turn an unknown cost into zero.
  return { runs: total.runs + 1, ...sum, cost_usd: cost_complete ? sum.cost_usd : sum.cost_usd || null, cost_complete };
}

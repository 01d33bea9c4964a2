import { type RunDetail, toRunDetail } from "../../../hub/read/run-detail.ts";
import { useMonitor, useRead } from "../context.ts";

/** A run in full, read again with each event. */
export function useRun(id: string | undefined): { data?: RunDetail; error?: string } {
  const { watcher, live } = useMonitor();
  const row = live.runs.find(({ run }) => run === id);
  return useRead(() => (id ? toRunDetail(watcher.runs.run(id)) : undefined), `${id} ${row?.revision} ${row?.status}`);
}

import { listRuns } from "../../engine/record/store.ts";
import { openProject } from "../../library/project.ts";
import { findRun, followRun, latestRun } from "../../library/runs.ts";
import type { FormatFlags, ProgressFlags } from "../flags.ts";
import { explainEnding } from "../output/ending.ts";
import { printResult } from "../output/result.ts";
import { createProgress } from "../progress/progress.ts";

export async function wait(id: string | undefined, flags: FormatFlags & ProgressFlags): Promise<void> {
  const project = await openProject();
  const live = id ? undefined : listRuns([project.runsDir]).find(({ status }) => status === "running");
  const dir = id ? findRun(project, id) : (live?.dir ?? latestRun(project));
  const progress = createProgress(flags);
  const since = Date.now();
  const view = await followRun(dir, {
    onEvent: (event, current) => event.time >= since && progress.onEvent(event, current),
    onCaughtUp: progress.show,
  });
  await progress.close();
  explainEnding(view);
  printResult(view, flags);
}

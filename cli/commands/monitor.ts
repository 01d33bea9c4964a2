import { basename, dirname } from "node:path";
import { invalidInput } from "../../engine/errors.ts";
import { toRunDetail } from "../../hub/read/run-detail.ts";
import { Watcher } from "../../hub/watch/watcher.ts";
import { openProject } from "../../library/project.ts";
import { findRun } from "../../library/runs.ts";
import { printJson } from "../output/streams.ts";

export async function monitor(id: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const project = await openProject();
  const dir = id && findRun(project, id);
  const run = dir && basename(dir);
  // The run may be another project's.
  const watcher = new Watcher(dir ? { ...project, runsDir: dirname(dir) } : project);
  if (json) return printJson(run ? await toRunDetail(watcher.runs.run(run)) : await watcher.overview());
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === "dumb") {
    throw invalidInput("flow monitor needs a terminal. Without one, add --json, or use flow logs --follow.");
  }
  await (await loadView()).showMonitor(watcher, run);
}

/** Ink reads these as it loads: under CI it would draw nothing, DEV starts its debugger, and it knows no NO_COLOR. */
async function loadView(): Promise<typeof import("../monitor/show.tsx")> {
  const own = { ...process.env };
  const forInk = { CI: "0", CONTINUOUS_INTEGRATION: "0", DEV: "0", ...(own.NO_COLOR && { FORCE_COLOR: "0" }) };
  Object.assign(process.env, forInk);
  const view = await import("../monitor/show.tsx");
  for (const name of Object.keys(forInk)) delete process.env[name];
  Object.assign(process.env, own);
  return view;
}

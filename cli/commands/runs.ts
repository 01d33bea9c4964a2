import { listRuns } from "../../engine/record/store.ts";
import { everyRunsDir, openProject } from "../../library/project.ts";
import { printJson, printTable, tell } from "../output/streams.ts";

export async function runs({ all, json }: { all?: boolean; json?: boolean }): Promise<void> {
  const stored = listRuns(all ? everyRunsDir() : [(await openProject()).runsDir]);
  const summaries = stored.map(({ run, workflow, status, started }) => ({ run, workflow, status, started }));
  if (json) printJson(summaries);
  else if (summaries.length === 0) tell("No runs yet. Start one with flow run WORKFLOW.");
  else {
    const rows = summaries.map(({ run, workflow, status, started }) => [run, workflow, status, localTime(started)]);
    printTable([["RUN", "WORKFLOW", "STATUS", "STARTED"], ...rows]);
  }
}

function localTime(iso: string): string {
  const date = new Date(iso);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

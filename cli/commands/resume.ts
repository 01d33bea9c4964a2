import { openProject } from "../../library/project.ts";
import { resumeRun } from "../../library/resume.ts";
import { findRun, latestRun } from "../../library/runs.ts";
import { attendResumed } from "../attend.ts";
import type { AttendFlags } from "../flags.ts";

export async function resume(
  id: string | undefined,
  flags: AttendFlags & { reload?: boolean; from?: string },
): Promise<void> {
  const { reload, from } = flags;
  const project = await openProject();
  // The latest run, even if it passed: it may have lost a step that was tolerated.
  const dir = id ? findRun(project, id) : latestRun(project, "to resume");
  await attendResumed(flags, (options) => resumeRun(dir, { ...options, reload, from }));
}

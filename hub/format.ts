import { formatDuration } from "../engine/duration.ts";
import { describeUsage, dotted } from "../engine/record/describe.ts";
import type { ListedFinding, ReviewDetail } from "./read/reviews.ts";
import type { RunRow } from "./read/run-row.ts";
import type { StepRow } from "./read/step-rows.ts";

// How both live views word, order and filter things. The page loads this, so it needs no Node.

export interface RunFilter {
  /** One, or several with commas between. */
  status?: string;
  workflow?: string;
  search?: string;
}

export type Tone = "good" | "bad" | "warn" | "busy" | "dim";

/** The colour of each status of a run or step, severity of a finding, and state of an agent or worker. */
export const TONES = {
  running: "busy",
  passed: "good",
  failed: "bad",
  error: "bad",
  waiting: "warn",
  interrupted: "warn",
  cancelled: "dim",
  skipped: "dim",
  pending: "dim",

  critical: "bad",
  major: "warn",
  minor: "busy",

  offline: "dim",
  idle: "good",
  thinking: "busy",
  responding: "busy",
  tool_call: "busy",

  starting: "busy",
  working: "busy",
  dialog: "warn",
  stopped: "dim",
  finished: "good",
  missing: "bad",
} as const satisfies Record<string, Tone>;

export const LIST_NAMES: Record<ListedFinding["list"], string> = {
  findings: "Findings",
  open_questions: "Questions",
  pre_existing: "Pre-existing",
  immaterial: "Immaterial",
  rejected: "Rejected",
  below_confidence: "Below confidence",
  dismissed: "Dismissed",
  fixed: "Fixed",
};

/** It can still be cancelled. */
export function isOpen(status: RunRow["status"]): boolean {
  return status === "running" || status === "waiting" || status === "interrupted";
}

export function canResume(status: RunRow["status"]): boolean {
  return status !== "running" && status !== "waiting" && status !== "passed";
}

export function newestFirst(a: RunRow, b: RunRow): number {
  return a.started + a.run < b.started + b.run ? 1 : -1;
}

export function matchesRun(row: RunRow, { status, workflow, search = "" }: RunFilter): boolean {
  if (status && !status.split(",").includes(shownStatus(row))) return false;
  return (!workflow || row.workflow === workflow) && hasWords(search, [row.run, row.workflow, row.title, row.status]);
}

export function matchesFinding(finding: ListedFinding, search: string): boolean {
  const { id, severity, verdict, list, file, title, body, sources, lenses } = finding;
  return hasWords(search, [id, severity, verdict, list, file, title, body, ...sources, ...lenses]);
}

/** Whether each word of the search is somewhere in the texts. */
export function hasWords(search: string, texts: string[]): boolean {
  const all = texts.join("\n").toLowerCase();
  return search.split(/\s+/).every((word) => all.includes(word.toLowerCase()));
}

/** A run that asks while its other branches go on needs a person as much as one that has paused. */
export function shownStatus({ status, waiting }: RunRow): RunRow["status"] {
  return status === "running" && waiting.length > 0 ? "waiting" : status;
}

/** What most needs saying about a run, besides its status. */
export function runNote({ waiting, activity, error, findings }: RunRow): string {
  return waiting[0]?.message ?? activity ?? error?.message ?? (findings === 0 ? "No findings" : "");
}

export function runTime({ status, duration_ms, updated }: RunRow, now: number): string {
  return status === "running" ? ticking(duration_ms + now - Date.parse(updated)) : formatDuration(duration_ms);
}

export function stepTime({ status, started, duration_ms, reused }: StepRow, now: number): string {
  if (!started || status === "waiting" || status === "interrupted") return "";
  if (status === "running") return ticking(now - Date.parse(started));
  return reused ? "reused" : formatDuration(duration_ms);
}

export function stepNote({ status, attempts, usage, activity, error }: StepRow): string {
  return dotted(
    status === "skipped" && status,
    attempts > 1 && `attempt ${attempts}`,
    describeUsage(usage ?? undefined),
    activity ?? error?.message,
  );
}

export function ago(time: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}

export function reviewNote({ subject, round, sources }: ReviewDetail): string {
  return dotted(
    subject.name,
    `round ${round}`,
    `${sources.reported} of ${sources.expected} sources reported`,
    !sources.agents.some(({ kind, reported }) => kind === "agent" && reported) && "no model read it",
  );
}

/** Why a review is incomplete, if it is. */
export function gapsOf({ complete, doubt, sources }: ReviewDetail): string[] {
  const causes = sources.agents.flatMap(({ name, error }) => (error ? `${name}: ${error.message}` : []));
  const gaps = [...(doubt ? [doubt] : []), ...causes];
  return gaps.length > 0 || complete ? gaps : ["Some files were not read. The result's coverage lists them."];
}

export function findingNote({ verdict, confidence, sources, state }: ListedFinding): string {
  return dotted(verdict, `${confidence}% confidence`, sources.join(", "), state === "open" && "raised before");
}

export function placeOf({ file, line, end_line }: ListedFinding): string {
  return line === 0 ? file : `${file}:${line}${end_line > line ? `-${end_line}` : ""}`;
}

function ticking(milliseconds: number): string {
  return milliseconds < 1000 ? "0s" : formatDuration(Math.floor(milliseconds / 1000) * 1000);
}

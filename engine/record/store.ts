import { randomInt } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { invalidInput } from "../errors.ts";
import { lockHolder } from "../lock.ts";
import type { EndStatus, OpenStatus } from "../status.ts";
import type { RunStarted } from "./events.ts";
import { FORMAT_VERSION, JournalReader } from "./journal.ts";
import type { RunResult } from "./result.ts";
import { RunView } from "./view.ts";

/** What a list of runs shows. It is kept in `summary.json`, so that listing reads no journal. */
export interface RunSummary {
  run: string;
  workflow: string;
  status: EndStatus | OpenStatus;
  /** ISO 8601 */
  started: string;
}

export interface StoredRun extends RunSummary {
  dir: string;
}

export function createRunDir(runsDir: string): string {
  const time = new Date()
    .toISOString()
    .replace(/[-:]|\..*/g, "")
    .replace("T", "-");
  const dir = join(
    runsDir,
    `${time}-${randomInt(36 ** 4)
      .toString(36)
      .padStart(4, "0")}`,
  );
  return mkdirSync(dir, { recursive: true, mode: 0o700 }) ? dir : createRunDir(runsDir);
}

/** The lock that a run's owner holds. */
export function ownerLock(runDir: string): string {
  return join(runDir, "owner");
}

export function ownerOf(runDir: string): number | null {
  return lockHolder(ownerLock(runDir));
}

export function saveSummary({ dir, started, finished }: RunView): void {
  if (!started) return;
  const summary = {
    workflow: started.workflow,
    status: finished?.status ?? "running",
    started: new Date(started.time),
  };
  saveJson(join(dir, "summary.json"), { version: FORMAT_VERSION, run: started.run, ...summary });
}

export function saveJson(path: string, value: unknown): void {
  writeFileAtomic.sync(path, `${JSON.stringify(value, null, 2)}\n`, { fsync: false, mode: 0o600 });
}

/** Newest first. */
export function listRuns(runsDirs: string[]): StoredRun[] {
  const runs = runDirsIn(runsDirs).flatMap((dir) => readSummary(dir) ?? []);
  return runs.sort((a, b) => (a.started < b.started ? 1 : -1));
}

/** The folder of the run with this id or prefix, if there is one. */
export function findRunDir(runsDirs: string[], prefix: string): string | undefined {
  const [dir, ...others] = runDirsIn(runsDirs).filter((path) => prefix && basename(path).startsWith(prefix));
  if (!dir || others.length === 0) return dir;
  const ids = [dir, ...others].slice(-5).map((path) => basename(path));
  throw invalidInput(
    `${others.length + 1} runs start with "${prefix}", such as ${ids.join(", ")}. Give more of the id.`,
  );
}

/** A run as it stands now, for a process that does not own it. */
export function readRun(dir: string): { view: RunView; result: RunResult } {
  // The owner is looked for first, so that a run which ends in between is not taken for a crash.
  const isOwned = ownerOf(dir) !== null;
  const view = new RunView(dir);
  for (const event of new JournalReader(dir).read()) view.apply(event);
  return { view, result: view.result(isOwned ? "running" : "interrupted") };
}

/** How a run was started. Undefined if that cannot be read. */
export function readStart(dir: string): RunStarted | undefined {
  try {
    const [first] = new JournalReader(dir).read();
    return first?.type === "run.started" ? first : undefined;
  } catch {
    return undefined;
  }
}

function runDirsIn(runsDirs: string[]): string[] {
  return runsDirs.flatMap((runsDir) =>
    existsSync(runsDir) ? readdirSync(runsDir).map((id) => `${runsDir}/${id}`) : [],
  );
}

function readSummary(dir: string): StoredRun | undefined {
  try {
    const { run, workflow, status, started }: RunSummary = JSON.parse(readFileSync(`${dir}/summary.json`, "utf8"));
    if (status !== "running" || ownerOf(dir)) return { run, workflow, status, started, dir };
  } catch {
    // It only saves time. The journal has the same facts.
  }
  try {
    const { view, result } = readRun(dir);
    if (!view.started) return undefined;
    const { run, workflow, time } = view.started;
    return { run, workflow, status: result.status, started: new Date(time).toISOString(), dir };
  } catch {
    return undefined;
  }
}

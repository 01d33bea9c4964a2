import { setTimeout as delay } from "node:timers/promises";
import { FlowError, invalidInput } from "../engine/errors.ts";
import { type Answer, deliver, POLL_MS } from "../engine/record/inbox.ts";
import { JournalReader } from "../engine/record/journal.ts";
import { isNamed } from "../engine/record/paths.ts";
import type { Listener } from "../engine/record/recorder.ts";
import type { Question } from "../engine/record/result.ts";
import { findRunDir, listRuns, ownerOf, readRun, type StoredRun } from "../engine/record/store.ts";
import { RunView } from "../engine/record/view.ts";
import type { LiveRun } from "../engine/run/execute.ts";
import { oneLine } from "../engine/text.ts";
import { everyRunsDir, type Project } from "./project.ts";
import { type ResumeOptions, resumeRun } from "./resume.ts";

/** The folder of the run with this id or prefix: in this project, or else in any. */
export function findRun(project: Project, id: string): string {
  const dir = findRunDir([project.runsDir], id) ?? findRunDir(everyRunsDir(), id);
  if (!dir) throw invalidInput(`There is no run "${id}". flow runs lists them.`);
  return dir;
}

/** The folder of the project's latest run that passes the test. `purpose` ends the sentence "no run …". */
export function latestRun(
  project: Project,
  purpose = "yet",
  applies: (run: StoredRun) => boolean = () => true,
): string {
  const run = listRuns([project.runsDir]).find(applies);
  if (!run) throw invalidInput(`This project has no run ${purpose}. flow runs --all lists every project's.`);
  return run.dir;
}

interface FollowOptions {
  onEvent?: Listener;
  /** Called each time that it has caught up with the journal. */
  onCaughtUp?(view: RunView): unknown;
  signal?: AbortSignal;
}

/** Reads a run's journal as it grows, until the run has no owner. */
export async function followRun(dir: string, { onEvent, onCaughtUp, signal }: FollowOptions = {}): Promise<RunView> {
  const reader = new JournalReader(dir);
  const view = new RunView(dir);
  for (;;) {
    const isOwned = ownerOf(dir) !== null;
    for (const event of reader.read()) {
      view.apply(event);
      onEvent?.(event, view);
    }
    await onCaughtUp?.(view);
    if (!isOwned) return view;
    await delay(POLL_MS, undefined, { signal });
  }
}

/** Asks the run's owner, if it has one, to cancel it, and waits until it has. */
export async function stopOwner(dir: string): Promise<RunView> {
  if (ownerOf(dir)) await deliver(dir, { type: "cancel" });
  return followRun(dir);
}

/** Whether cancelling it is left to a resume with the purpose `cancel`: it was interrupted, or is waiting. */
export function needsCleanUp({ finished }: RunView): boolean {
  return !finished || finished.status === "waiting";
}

/** The one open question that `step` names, or the only one there is. It never guesses. */
export function findQuestion(dir: string, step: string | undefined): Question {
  const { view, result } = readRun(dir);
  const open = view.questions();
  const exact = open.filter(({ path }) => path === step);
  const [question, other] =
    exact.length > 0 ? exact : open.filter(({ path }) => step === undefined || isNamed(path, step));
  if (question && !other) return question;
  if (open.length === 0) throw invalidInput(`Run ${result.run} has no open question: it is ${result.status}.`);
  const list = open.map(({ path, message }) => `  ${path}: ${oneLine(message, 200)}`).join("\n");
  throw invalidInput(`Say which question of run ${result.run}, with --step PATH:\n${list}`);
}

/** Gives an answer to the run's owner, or with no owner takes the run up. Undefined if an owner took it. */
export async function answerQuestion(
  dir: string,
  path: string,
  answer: Answer,
  options: ResumeOptions = {},
): Promise<LiveRun | undefined> {
  for (;;) {
    if (ownerOf(dir) && (await deliver(dir, { type: "answer", path, answer }))) return undefined;
    findQuestion(dir, path);
    try {
      return await resumeRun(dir, { ...options, purpose: "approve", answers: new Map([[path, answer]]) });
    } catch (thrown) {
      // Someone answering another question got there first.
      if (!(thrown instanceof FlowError && thrown.code === "run_is_live")) throw thrown;
    }
  }
}

import { EventEmitter, once } from "node:events";
import type { Project } from "../../library/project.ts";
import type { WorkerStatus } from "../../tools/workers/survey.ts";
import { matchesRun, newestFirst, type RunFilter } from "../format/index.ts";
import type { Change, Snapshot } from "../live.ts";
import type { RunRow } from "../read/run-row.ts";
import { readWorkers } from "../read/workers.ts";
import { Roster, type RosterState } from "./roster.ts";
import { RunIndex } from "./run-index.ts";

const POLL_MS = 100;
/** What costs more to look at is looked at once in so many polls. */
const SLOW_EVERY = 15;
const STIRRED_POLLS = 3;
const QUIET_MS = 15_000;
const RECENT_RUNS = 100;

/** Watches a project for any number of listeners, and only while there is one. */
export class Watcher {
  readonly runs: RunIndex;
  readonly roster: Roster;
  /** For each listener, the latest unread change to each thing. So one that is slow takes no more room. */
  readonly #unread = new Set<Map<string, Change>>();
  readonly #bell = new EventEmitter().setMaxListeners(0);
  #timer?: NodeJS.Timeout;
  #pollCount = 0;
  /** The poll in which a run last changed. */
  #stirred = 0;
  #rosterText = "";

  constructor(readonly project: Project) {
    this.roster = new Roster(project);
    this.runs = new RunIndex(project.runsDir, (id, row) => {
      this.#stirred = this.#pollCount;
      this.#announce(id, row ? { type: "run", data: row } : { type: "run_removed", data: { run: id } });
    });
  }

  /** Newest first. */
  findRuns({ limit = RECENT_RUNS, ...filter }: RunFilter & { limit?: number }): RunRow[] {
    this.runs.refresh();
    const found: RunRow[] = [];
    for (const row of this.runs.rows()) if (matchesRun(row, filter) && found.push(row) === limit) break;
    return found;
  }

  /** All that the live views show, once. */
  async overview(): Promise<Snapshot & { workers: WorkerStatus[] }> {
    return { ...(await this.#snapshot()), workers: await readWorkers(this.project) };
  }

  /** Tells the listeners at once, if something about the agents has changed. */
  async lookAtRoster(): Promise<RosterState> {
    const state = await this.roster.state();
    const text = JSON.stringify(state);
    if (text !== this.#rosterText) this.#announce("agents", { type: "agents", data: state });
    this.#rosterText = text;
    return state;
  }

  /** A snapshot, then batches of what has changed. An empty batch says that nothing has for a while. */
  async *changes(signal: AbortSignal): AsyncGenerator<Change[]> {
    const unread = new Map<string, Change>();
    const wake = (): boolean => this.#bell.emit("ring");
    signal.addEventListener("abort", wake);
    this.#unread.add(unread);
    this.#timer ??= setInterval(() => this.#poll(), POLL_MS);
    try {
      yield [{ type: "snapshot", data: await this.#snapshot() }];
      while (!signal.aborted) {
        if (unread.size === 0) await once(this.#bell, "ring");
        const batch = [...unread.values()];
        unread.clear();
        yield batch;
      }
    } finally {
      this.#unread.delete(unread);
      if (this.#unread.size === 0) {
        clearInterval(this.#timer);
        this.#timer = undefined;
      }
    }
  }

  async #snapshot(): Promise<Snapshot> {
    const runs = [...new Set([...this.findRuns({}), ...this.runs.openRows()])].sort(newestFirst);
    return { runs, ...(await this.lookAtRoster()) };
  }

  async #poll(): Promise<void> {
    const count = ++this.#pollCount;
    const isSlowTurn = count % SLOW_EVERY === 0;
    this.runs.poll(isSlowTurn);
    // An agent works only within a run, so while no run stirs, little but its config can change.
    if (isSlowTurn || count - this.#stirred < STIRRED_POLLS) await this.lookAtRoster();
    if (count % (QUIET_MS / POLL_MS) === 0) this.#bell.emit("ring");
  }

  #announce(subject: string, change: Change): void {
    for (const unread of this.#unread) unread.set(subject, change);
    this.#bell.emit("ring");
  }
}

import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { FlowError } from "../../engine/errors.ts";
import { journalPath } from "../../engine/record/journal.ts";
import { listRuns } from "../../engine/record/store.ts";
import { isOpen, newestFirst } from "../format/index.ts";
import { type RunRow, toRunRow } from "../read/run-row.ts";
import { FollowedRun } from "./followed-run.ts";

interface Entry {
  id: string;
  dir: string;
  /** The size of its journal when it was last looked at. */
  bytes: number;
  /** Undefined until someone asks. Null if its journal is empty or cannot be read. */
  row?: RunRow | null;
}

/** How many of the runs that nobody is working on are looked at in one poll, in case one has been resumed. */
const SWEPT_PER_POLL = 20;
const ENDED_RUNS_KEPT = 12;
/** A folder's time is coarse, so a run made just after it was read may leave it unchanged. */
const CLOCK_GRAIN_MS = 1500;

/** A project's runs, kept up to date at a cost that hardly grows with their number. */
export class RunIndex {
  readonly #entries = new Map<string, Entry>();
  /** Those that are about to start, running or waiting. Each poll looks at them. */
  readonly #hot = new Set<Entry>();
  /** By id, the least recently used first. */
  readonly #followed = new Map<string, FollowedRun>();
  #sweep = this.#entries.values();
  #listedTime = 0;

  /** `onChange` is given null for a run that has been deleted. */
  constructor(
    private readonly runsDir: string,
    private readonly onChange: (id: string, row: RunRow | null) => void,
  ) {
    for (const id of this.#ids()) this.#add(id);
    for (const { dir, status } of listRuns([runsDir])) {
      const entry = this.#entries.get(basename(dir));
      if (entry && isOpen(status)) this.#read(entry, true);
    }
  }

  /** Newest first. A run is read when the caller gets as far as it. */
  *rows(): Generator<RunRow> {
    const entries = [...this.#entries.values()].sort((a, b) => (a.id < b.id ? 1 : -1));
    // An id gives the time to the second, and its journal to the millisecond.
    let sameSecond: RunRow[] = [];
    for (const [index, entry] of entries.entries()) {
      if (entry.row === undefined) this.#read(entry, true);
      if (entry.row) sameSecond.push(entry.row);
      if (secondOf(entry) === secondOf(entries[index + 1])) continue;
      yield* sameSecond.sort(newestFirst);
      sameSecond = [];
    }
  }

  /** The runs that are running, waiting or interrupted, however old. */
  openRows(): RunRow[] {
    return [...this.#entries.values()].flatMap(({ row }) => (row && isOpen(row.status) ? row : []));
  }

  /** The run with exactly this id, as it stands now. */
  run(id: string): FollowedRun {
    this.#discover();
    const entry = this.#entries.get(id);
    if (!entry) throw new FlowError("not_found", `This project has no run "${id}".`);
    this.#look(entry, true);
    return this.#follow(entry, false);
  }

  /** The quick look, for several times a second. */
  poll(doubtsOwners: boolean): void {
    this.#discover();
    for (const entry of this.#hot) this.#look(entry, doubtsOwners);
    for (let count = 0; count < SWEPT_PER_POLL; count++) {
      const { value: entry } = this.#sweep.next();
      if (!entry) {
        this.#sweep = this.#entries.values();
        return;
      }
      this.#look(entry, false);
    }
  }

  /** The thorough look. */
  refresh(): void {
    this.#discover();
    for (const entry of this.#entries.values()) this.#look(entry, true);
  }

  #discover(): void {
    const time = statSync(this.runsDir, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (time === this.#listedTime && Date.now() - time > CLOCK_GRAIN_MS) return;
    this.#listedTime = time;
    const ids = new Set(this.#ids());
    for (const id of ids) if (!this.#entries.has(id)) this.#update(this.#add(id), true);
    for (const [id, entry] of this.#entries) {
      if (ids.has(id)) continue;
      this.#entries.delete(id);
      this.#followed.delete(id);
      this.#hot.delete(entry);
      this.onChange(id, null);
    }
  }

  #ids(): string[] {
    const entries = existsSync(this.runsDir) ? readdirSync(this.runsDir, { withFileTypes: true }) : [];
    return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  }

  #add(id: string): Entry {
    const dir = join(this.runsDir, id);
    const entry = { id, dir, bytes: journalSize(dir) };
    this.#entries.set(id, entry);
    return entry;
  }

  #look(entry: Entry, doubtsOwner: boolean): void {
    const bytes = journalSize(entry.dir);
    if (bytes === entry.bytes && !(doubtsOwner && entry.row?.status === "running")) return;
    entry.bytes = bytes;
    this.#update(entry, doubtsOwner);
  }

  #update(entry: Entry, doubtsOwner: boolean): void {
    const before = entry.row;
    const row = this.#read(entry, doubtsOwner);
    if (row?.revision !== before?.revision || row?.status !== before?.status) this.onChange(entry.id, row);
  }

  #read(entry: Entry, doubtsOwner: boolean): RunRow | null {
    try {
      entry.row = toRunRow(this.#follow(entry, doubtsOwner));
    } catch {
      // It is left out of lists. Whoever asks for it by id is told why.
      entry.row = null;
    }
    const { row } = entry;
    if (!row || row.status === "running" || row.status === "waiting") this.#hot.add(entry);
    else this.#hot.delete(entry);
    return row;
  }

  #follow({ id, dir }: Entry, doubtsOwner: boolean): FollowedRun {
    const run = this.#followed.get(id) ?? new FollowedRun(dir);
    this.#followed.delete(id);
    run.catchUp(doubtsOwner);
    this.#followed.set(id, run);
    const ended = [...this.#followed].filter(([, { status }]) => status !== "running");
    for (const [old] of ended.slice(0, -ENDED_RUNS_KEPT)) this.#followed.delete(old);
    return run;
  }
}

function journalSize(dir: string): number {
  return statSync(journalPath(dir), { throwIfNoEntry: false })?.size ?? 0;
}

function secondOf(entry: Entry | undefined): string | undefined {
  return entry?.id.replace(/-[^-]*$/, "");
}

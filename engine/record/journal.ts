import { closeSync, fdatasyncSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FlowError } from "../errors.ts";
import { readFrom } from "../files.ts";
import { isEvent } from "./event-shapes.ts";
import type { RunEvent } from "./events.ts";

export const FORMAT_VERSION = 1;

const NEWLINE = 0x0a;

export function journalPath(runDir: string): string {
  return join(runDir, "journal.jsonl");
}

/** Appends events. Each is written before anything acts on it, so `kill -9` loses none. */
export class JournalWriter {
  readonly #fd: number;

  /** What lies past `intactBytes` is a line torn by a crash or a full disk, and is dropped. */
  constructor(runDir: string, intactBytes = 0) {
    this.#fd = openSync(journalPath(runDir), "a", 0o600);
    ftruncateSync(this.#fd, intactBytes);
    if (intactBytes === 0) writeFileSync(this.#fd, `${JSON.stringify({ version: FORMAT_VERSION })}\n`);
  }

  append(event: RunEvent): void {
    writeFileSync(this.#fd, `${JSON.stringify(event)}\n`);
    // Surviving a power cut costs a millisecond, which is worth it for work that took a while.
    if (event.type === "step.finished" && !event.reused && event.duration_ms > 1000) fdatasyncSync(this.#fd);
  }

  close(): void {
    closeSync(this.#fd);
  }
}

/** Reads a journal, also while it grows. */
export class JournalReader {
  /** The size of the whole lines read so far. */
  intactBytes = 0;
  #lineCount = 0;
  readonly #path: string;

  constructor(runDir: string) {
    this.#path = journalPath(runDir);
  }

  /** The events since the last call. */
  *read(): Generator<RunEvent> {
    const bytes = readFrom(this.#path, this.intactBytes);
    for (let start = 0, end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      const entry = parseLine(bytes.toString("utf8", start, end));
      if (!entry && end + 1 === bytes.length) return;
      const version = ++this.#lineCount === 1 ? entry?.version : undefined;
      if (typeof version === "number" && version > FORMAT_VERSION) {
        throw this.#unreadable(`its format is version ${version}, from a newer flow. Upgrade flow to open it.`);
      }
      const isSound = this.#lineCount === 1 ? version === FORMAT_VERSION : isEvent(entry);
      if (!isSound) throw this.#unreadable(`line ${this.#lineCount} is damaged. Start a new run.`);
      this.intactBytes += end + 1 - start;
      start = end + 1;
      if (this.#lineCount > 1) yield entry as RunEvent;
    }
  }

  #unreadable(reason: string): FlowError {
    return new FlowError("unreadable_run", `Cannot read ${this.#path}: ${reason}`);
  }
}

function parseLine(line: string): { version?: unknown } | null {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}

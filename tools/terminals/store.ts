import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { errnoOf, FlowError } from "../../engine/errors.ts";
import { withLock } from "../../engine/lock.ts";
import { stateRoot } from "../../engine/record/paths.ts";
import { validName } from "./name.ts";

const VERSION = 1;

/** Outside any run or project, since a session outlives them and serves them all. */
export function storePath(...parts: string[]): string {
  return join(stateRoot(), "terminals", ...parts);
}

export function sessionFolder(session: string): string {
  return storePath("sessions", validName(session));
}

/** Runs `work` while nothing else of flow's opens, types in or closes this session. */
export function withSessionLock<Value>(
  session: string,
  signal: AbortSignal,
  work: () => Promise<Value>,
): Promise<Value> {
  return withLock(join(sessionFolder(session), "lock"), signal, work);
}

export function saveRecord(path: string, record: object): void {
  mkdirSync(join(path, ".."), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, JSON.stringify({ version: VERSION, ...record }), { fsync: false });
}

export function loadRecord<Stored>(path: string): Stored | null {
  const text = readIfThere(path);
  if (!text) return null;
  const record = JSON.parse(text);
  if (record.version <= VERSION) return record;
  throw new FlowError("unreadable_run", `${path} was written by a newer flow. Upgrade flow.`, { permanent: true });
}

export function readIfThere(path: string): string | null {
  return ifThere(() => readFileSync(path, "utf8"));
}

export function ifThere<Value>(access: () => Value): Value | null {
  try {
    return access();
  } catch (thrown) {
    if (errnoOf(thrown) === "ENOENT") return null;
    throw thrown;
  }
}

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { FlowError } from "../../../engine/errors.ts";
import { parseLine } from "../json-lines.ts";

const FORMAT_VERSION = 1;

/** Undefined if there is no such file. */
export function readStored<Value>(path: string): Value | undefined {
  if (!existsSync(path)) return undefined;
  const { version, ...value } = parseLine(readFileSync(path, "utf8")) ?? {};
  if (version === FORMAT_VERSION) return value as Value;
  const reason = version ? "it is from a newer flow. Upgrade flow to open it." : "it is damaged. Move it away.";
  throw new FlowError("unreadable_agent", `Cannot read ${path}: ${reason}`, { permanent: true });
}

export function store(path: string, value: object): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, `${JSON.stringify({ version: FORMAT_VERSION, ...value })}\n`, { mode: 0o600 });
}

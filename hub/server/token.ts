import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { invalidInput } from "../../engine/errors.ts";
import { stateRoot } from "../../engine/record/paths.ts";
import { storageFailure } from "../../engine/record/recorder.ts";

/** `FLOW_TOKEN`, which no child then inherits. Else one that is kept, so that an open page outlives a restart. */
export function takeToken(): string {
  const given = process.env.FLOW_TOKEN?.trim();
  delete process.env.FLOW_TOKEN;
  if (given && !/^[!-~]+$/.test(given)) {
    throw invalidInput("FLOW_TOKEN goes in an HTTP header, so it can hold only ASCII, with no spaces.");
  }
  return given || keptToken();
}

function keptToken(): string {
  const file = join(stateRoot(), "hub-token");
  try {
    const kept = existsSync(file) && readFileSync(file, "utf8").trim();
    if (kept) return kept;
    const token = randomBytes(24).toString("base64url");
    mkdirSync(stateRoot(), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(file, `${token}\n`, { mode: 0o600 });
    return token;
  } catch (thrown) {
    throw storageFailure(thrown);
  }
}

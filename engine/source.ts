import { readFileSync, statSync } from "node:fs";
import { errnoOf, invalidInput, messageOf } from "./errors.ts";
import { LIMITS } from "./limits.ts";

/** A file that a person wrote. */
export interface Source {
  path: string;
  text: string;
}

export function readSource(path: string): Source {
  try {
    if (statSync(path).size > LIMITS.fileBytes) throw new Error("it is over the limit of 4 MiB. Split it up.");
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    return { path, text: text.replace(/\r\n?/g, "\n") };
  } catch (thrown) {
    throw invalidInput(`Cannot read ${path}: ${REASONS[errnoOf(thrown) ?? ""] ?? messageOf(thrown)}`);
  }
}

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file.",
  EISDIR: "it is a folder.",
  EACCES: "permission denied.",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8 text. Save it as UTF-8.",
};

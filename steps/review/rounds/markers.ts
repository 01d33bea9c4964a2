// Hidden comments in what flow posts. They say what has been posted, and stand in for the record on a fresh machine.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Known } from "./known.ts";

const FINDING = /^<!-- flow-review 1 finding \w+ ([\w-]+) -->\r?$/gm;
const STANDING = /^<!-- flow-review 1 standing (\w+) -->\r?$/m;

export type Standing = "findings" | "clean" | "incomplete";

export function findingMarker(known: Known): string {
  const brief = { ...known, title: known.title.slice(0, 200), body: known.body.slice(0, 600), fix: "", reason: null };
  return `<!-- flow-review 1 finding ${known.id} ${deflateRawSync(JSON.stringify(brief)).toString("base64url")} -->`;
}

export function standingMarker(standing: Standing): string {
  return `<!-- flow-review 1 standing ${standing} -->`;
}

/** `texts` must be the posting account's own: anyone can type a marker. */
export function postedFindings(texts: string[]): Known[] {
  const posted = texts.flatMap((text) => [...text.matchAll(FINDING)]).flatMap(([, payload = ""]) => decode(payload));
  return [...new Map(posted.map((known) => [known.id, known])).values()];
}

export function lastStanding(texts: string[]): string | undefined {
  return texts.map((text) => STANDING.exec(text)?.[1]).findLast(Boolean);
}

function decode(payload: string): Known[] {
  try {
    return [JSON.parse(inflateRawSync(Buffer.from(payload, "base64url"), { maxOutputLength: 2 ** 16 }).toString())];
  } catch {
    return []; // Someone has edited the comment.
  }
}

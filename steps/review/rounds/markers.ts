// Hidden comments in what flow posts. They say what has been posted, and stand in for the record on a fresh machine.
// Each names its task by a hash, since one pull request may have several reviews.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { compileSchema } from "../../../engine/schema/validate.ts";
import { fingerprint } from "../subject/workspace.ts";
import { type Known, knownSchema } from "./known.ts";

const FINDING = /^<!-- flow-review 1 (\w+) finding (\S+) ([\w-]+) -->\r?$/gm;
const STANDING = /^<!-- flow-review 1 (\w+) standing (\w+) -->\r?$/gm;

export type Standing = "findings" | "clean" | "incomplete";

export function findingMarker(task: string, known: Known): string {
  const brief = { ...known, title: known.title.slice(0, 200), body: known.body.slice(0, 600), fix: "", reason: null };
  return marker(task, `finding ${known.id} ${deflateRawSync(JSON.stringify(brief)).toString("base64url")}`);
}

export function standingMarker(task: string, standing: Standing): string {
  return marker(task, `standing ${standing}`);
}

/** Of any task. Here and below, `texts` must be from an account that is trusted: anyone can type a marker. */
export function postedIds(texts: string[]): Set<string> {
  return new Set(markersIn(texts, FINDING).map(([, , id = ""]) => id));
}

/** Of one task, or of any. */
export async function postedFindings(texts: string[], task?: string): Promise<Known[]> {
  const faultsOf = await compileSchema(knownSchema);
  const posted = markersIn(texts, FINDING)
    .filter(([, hash]) => task === undefined || hash === fingerprint(task))
    .flatMap(([, , , payload = ""]) => decode(payload))
    .filter((known) => faultsOf(known).length === 0);
  return [...new Map(posted.map((known) => [known.id, known])).values()];
}

/** What this task last said, or else what any did. */
export function lastStanding(texts: string[], task: string): string | undefined {
  const markers = markersIn(texts, STANDING);
  return (markers.findLast(([, hash]) => hash === fingerprint(task)) ?? markers.at(-1))?.[2];
}

const marker = (task: string, content: string) => `<!-- flow-review 1 ${fingerprint(task)} ${content} -->`;
const markersIn = (texts: string[], pattern: RegExp) => texts.flatMap((text) => [...text.matchAll(pattern)]);

function decode(payload: string): Known[] {
  try {
    return [JSON.parse(inflateRawSync(Buffer.from(payload, "base64url"), { maxOutputLength: 2 ** 16 }).toString())];
  } catch {
    return []; // Someone has edited the comment.
  }
}

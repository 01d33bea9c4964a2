import type { Place } from "../../steps/review/findings/finding.ts";
import type { FileDiff, Hunk } from "../../tools/git/patch.ts";
import { findSecrets } from "../../tools/secrets.ts";

export interface DiffLine {
  mark: "+" | "-" | " ";
  /** Its number before the change, and after. Null on the side that lacks it. */
  old_line: number | null;
  line: number | null;
  text: string;
  /** It is one of the lines that the finding is about. */
  flagged: boolean;
}

const CONTEXT_LINES = 4;
const MOST_LINES = 40;
const LONGEST_LINE = 2000;

/** The diff around a finding's lines, or the start of the diff for one about a whole file. Empty if they are not in it. */
export function excerpt(diff: FileDiff | undefined, place: Place): DiffLine[] {
  for (const hunk of diff?.hunks ?? []) {
    const lines = numbered(hunk, place);
    if (place.line === 0) return lines.slice(0, 3 * CONTEXT_LINES);
    const first = lines.findIndex(({ flagged }) => flagged);
    if (first === -1) continue;
    const end = lines.findLastIndex(({ flagged }) => flagged) + 1 + CONTEXT_LINES;
    return lines.slice(Math.max(0, first - CONTEXT_LINES), Math.min(end, first + MOST_LINES));
  }
  return [];
}

/** A finding masks the secret that it reports, and the diff beside it must not give that away. */
export async function withoutSecrets(diff: FileDiff): Promise<FileDiff> {
  // The scanner would count these characters as ends of lines.
  const texts = diff.hunks.flatMap(({ lines }) => lines.map((line) => line.slice(1).replace(/[\r\u2028\u2029]/g, " ")));
  const secrets = await findSecrets(texts.join("\n"), diff.path);
  let count = 0;
  function mask(text: string): string {
    count++;
    return secrets.some(({ line, endLine }) => line <= count && count <= endLine) ? `${text[0]}[masked]` : text;
  }
  return { ...diff, hunks: diff.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(mask) })) };
}

function numbered({ oldStart, newStart, lines }: Hunk, place: Place): DiffLine[] {
  let [before, after] = [oldStart, newStart];
  return lines
    .filter((text) => !text.startsWith("\\"))
    .map((text) => {
      const mark = text[0] as DiffLine["mark"];
      const line = mark === "-" ? null : after++;
      const flagged = line !== null && line >= place.line && line <= Math.max(place.line, place.end_line);
      const shown = text.length > LONGEST_LINE ? "(a line too long to show)" : text.slice(1).replace(/\r$/, "");
      return { mark, old_line: mark === "+" ? null : before++, line, text: shown, flagged };
    });
}

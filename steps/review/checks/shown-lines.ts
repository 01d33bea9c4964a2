import { type FileDiff, newLines } from "../../../tools/git/patch.ts";

export interface ShownLine {
  file: string;
  line: number;
  text: string;
  isAdded: boolean;
}

/** The lines of a file, as the change leaves it, that its diff shows. */
export function shownLines({ path, hunks }: FileDiff): ShownLine[] {
  return hunks.flatMap((hunk) =>
    newLines(hunk).map((marked, at) => ({
      file: path,
      line: hunk.newStart + at,
      text: marked.slice(1).replace(/\r$/, ""),
      isAdded: marked.startsWith("+"),
    })),
  );
}

import type { FileDiff } from "../../../tools/git/patch.ts";
import type { Raised } from "../findings/answers.ts";
import { shownLines } from "./shown-lines.ts";

/** `=======` alone underlines headings, so only the outer markers count. */
const OUTER_MARKER = /^(?:<{7}|>{7})(?: |$)/;

export function conflictMarkers(files: FileDiff[]): Raised[] {
  return files.flatMap((file) => {
    const markers = shownLines(file).filter(({ isAdded, text }) => isAdded && OUTER_MARKER.test(text));
    const opens = (at: number) => markers[at]?.text.startsWith("<");
    const closes = (at: number) => markers[at]?.text.startsWith(">") && opens(at - 1);
    return markers.flatMap(({ line }, at): Raised[] => {
      if (closes(at)) return [];
      return [
        {
          file: file.path,
          line,
          end_line: closes(at + 1) ? markers[at + 1]?.line : line,
          severity: "major",
          confidence: 95,
          title: "A merge conflict marker is left in the file",
          body: "The change adds a marker that git writes around an unresolved conflict.",
          fix: "Keep the lines that belong, and delete the markers.",
          lens: "conflict-markers",
        },
      ];
    });
  });
}

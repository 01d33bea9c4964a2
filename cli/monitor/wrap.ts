import { printable } from "../../engine/text.ts";
import { hasWords } from "../../hub/format/index.ts";
import type { Span } from "./span.tsx";

// Libraries that measure text exactly take seconds over a scrollback, which is wrapped again as it grows. Here, a
// character that may be wide counts as two, so at worst a line ends early. One past U+FFFF has a length of two already.
const MAY_BE_WIDE = /[\u1100-\u11ff\u2300-\u23ff\u25fd-\u2712\u2718-\ud7ff\uf900-\uffef]/g;

/** Breaks paragraphs into lines that fit, and keeps those that have the filter's words. */
export function wrap(paragraphs: Span[], width: number, filter = ""): Span[] {
  const piece = new RegExp(`.{1,${width}}(?: |$)|.{1,${width}}(?![\\0\\udc00-\\udfff])`, "gs");
  const fit = (line: string): string[] => widened(line).match(piece) ?? [""];
  return paragraphs.flatMap((span) =>
    printable(span.text)
      .replaceAll("\t", "    ")
      .split("\n")
      .filter((line) => !filter || hasWords(filter, [line]))
      .flatMap(fit)
      .map((text) => ({ ...span, text: text.replaceAll("\0", "").trimEnd() })),
  );
}

/** How many columns it takes at most. */
export function widthOf(text: string): number {
  return widened(text).length;
}

function widened(text: string): string {
  return text.replace(MAY_BE_WIDE, "$&\0");
}

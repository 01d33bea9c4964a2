import { useMemo, useState } from "react";
import wrapAnsi from "wrap-ansi";
import { printable } from "../../engine/text.ts";
import { hasWords } from "../../hub/format/index.ts";
import { useMonitor } from "./context.ts";
import { useBodyHeight } from "./frame.tsx";
import { type Binding, clamp, movement } from "./keys.ts";
import type { Span } from "./span.tsx";

export interface Pager {
  lines: Span[];
  /** Such as `41-60 of 200`. Empty if it all fits. */
  position: string;
  bindings: Binding[];
}

/** Scrolls through paragraphs. At the end it stays at the end, however they grow. A new array is wrapped anew. */
export function usePager(paragraphs: Span[], filter: string, startsAtEnd: boolean): Pager {
  const { width } = useMonitor();
  const height = useBodyHeight();
  const lines = useMemo(() => wrap(paragraphs, width, filter), [paragraphs, width, filter]);
  const [wanted, setWanted] = useState(startsAtEnd ? Number.POSITIVE_INFINITY : 0);
  const last = Math.max(0, lines.length - height);
  const top = clamp(wanted, last);
  return {
    lines: lines.slice(top, top + height),
    position: last > 0 ? `${top + 1}-${top + height} of ${lines.length}` : "",
    bindings: movement(height - 1, (by) => setWanted(top + by >= last ? Number.POSITIVE_INFINITY : top + by)),
  };
}

/** Breaks paragraphs into lines that fit, and keeps those that have the filter's words. */
export function wrap(paragraphs: Span[], width: number, filter = ""): Span[] {
  const ascii = new RegExp(`.{1,${width}}(?: |$)|.{${width}}`, "g");
  function fit(line: string): string[] {
    // Measuring wide characters is slow, and a scrollback has thousands of lines.
    if (line.length * 2 <= width) return [line];
    if (/^[ -~]*$/.test(line)) return Array.from(line.match(ascii) ?? [], (part) => part.trimEnd());
    return wrapAnsi(line, width, { hard: true, trim: false }).split("\n");
  }
  return paragraphs.flatMap((span) =>
    printable(span.text)
      .replaceAll("\t", "    ")
      .split("\n")
      .filter((line) => !filter || hasWords(filter, [line]))
      .flatMap(fit)
      .map((text) => ({ ...span, text })),
  );
}

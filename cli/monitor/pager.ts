import { useMemo, useState } from "react";
import { useMonitor } from "./context.ts";
import { useBodyHeight } from "./frame.tsx";
import { type Binding, clamp, movement } from "./keys.ts";
import type { Span } from "./span.tsx";
import { wrap } from "./wrap.ts";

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

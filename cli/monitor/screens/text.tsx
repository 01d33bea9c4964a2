import { useMemo, useState } from "react";
import { useMonitor } from "../context.ts";
import { useFooter } from "../footer.ts";
import { Frame, useBodyHeight } from "../frame.tsx";
import { type Binding, clamp, movement } from "../keys.ts";
import { dim, Lines, type Span } from "../span.tsx";
import { wrap } from "../wrap.ts";

interface TextProps {
  title: Span[];
  /** A new array is wrapped anew. */
  paragraphs: Span[];
  startsAtEnd?: boolean;
  binding?: Binding | false;
}

const END = Number.POSITIVE_INFINITY;

/** A text to scroll through and filter. At its end it stays at the end, however the text grows. */
export function TextScreen({ title, paragraphs, startsAtEnd = false, binding }: TextProps) {
  const { width } = useMonitor();
  const height = useBodyHeight();
  const footer = useFooter();
  const lines = useMemo(() => wrap(paragraphs, width, footer.filter), [paragraphs, width, footer.filter]);
  const [wanted, setWanted] = useState(startsAtEnd ? END : 0);
  const last = Math.max(0, lines.length - height);
  const top = clamp(wanted, last);

  const position = dim(last > 0 ? `  ${top + 1}-${top + height} of ${lines.length}` : "");
  const scrolling = movement(height - 1, (by) => setWanted(top + by >= last ? END : top + by));
  return (
    <Frame title={[...title, position]} footer={footer} bindings={[...scrolling, ...footer.filterBindings, binding]}>
      <Lines lines={lines.slice(top, top + height)} />
    </Frame>
  );
}

import { Text } from "ink";
import { createElement, Fragment } from "react";
import { printable } from "../../engine/text.ts";
import type { Tone } from "../../hub/format/index.ts";

/** A piece of one line. */
export interface Span {
  text: string;
  tone?: Tone;
  bold?: boolean;
}

const COLOURS: Partial<Record<Tone, string>> = { good: "green", bad: "red", warn: "yellow", busy: "cyan" };

export function dim(text: string): Span {
  return { text, tone: "dim" };
}

/** All that the monitor draws comes through here, so nothing in it can move the cursor or command the terminal. */
export function Line({ spans, bold }: { spans: Span[]; bold?: boolean }) {
  // A line with no text would take no row.
  const pieces = spans.some(({ text }) => text) ? spans.map(draw) : [" "];
  return createElement(Text, { wrap: "truncate", bold }, ...pieces);
}

/** One line for each span. */
export function Lines({ lines }: { lines: Span[] }) {
  return createElement(Fragment, null, ...lines.map((span) => createElement(Line, { spans: [span] })));
}

function draw({ text, tone, bold }: Span) {
  return (
    <Text color={tone && COLOURS[tone]} dimColor={tone === "dim"} bold={bold}>
      {printable(text).replace(/[\n\t]/g, " ")}
    </Text>
  );
}

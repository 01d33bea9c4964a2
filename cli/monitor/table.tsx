import { Box } from "ink";
import { useRef, useState } from "react";
import { useMonitor } from "./context.ts";
import { type Binding, clamp, movement } from "./keys.ts";
import { dim, Line, type Span } from "./span.tsx";
import { widthOf } from "./wrap.ts";

export interface Column<Row> {
  title: string;
  /** The most that it takes. The last column takes what is left. */
  width?: number;
  /** It is left out of a terminal narrower than this. */
  needs?: number;
  cell(row: Row): string | Span | Span[];
}

export interface Cursor<Row> {
  rows: Row[];
  keyOf(row: Row): string;
  current: Row | undefined;
  bindings: Binding[];
}

const GAP = 2;

/** Stays with its row while others come and go. Until it is moved, it is on the one that `prefers` picks. */
export function useCursor<Row>(rows: Row[], keyOf: (row: Row) => string, prefers?: (row: Row) => boolean): Cursor<Row> {
  const [key, setKey] = useState<string>();
  const current = rows.find((row) => keyOf(row) === key) ?? (prefers && rows.find(prefers)) ?? rows[0];
  const bindings = movement(Math.ceil(useMonitor().height / 2), (by) => {
    const next = current && rows[clamp(rows.indexOf(current) + by, rows.length - 1)];
    if (next) setKey(keyOf(next));
  });
  return { rows, keyOf, current, bindings };
}

interface TableProps<Row> {
  columns: Column<Row>[];
  cursor: Cursor<Row>;
  /** Its heading included. */
  height: number;
  /** False for a preview, which scrolls to the cursor but does not mark it. */
  isFocused?: boolean;
}

export function Table<Row>({ columns: all, cursor, height, isFocused = true }: TableProps<Row>) {
  const { rows, current, keyOf } = cursor;
  const { width } = useMonitor();
  const room = Math.max(1, height - 1);
  const at = current ? rows.indexOf(current) : 0;
  const top = useRef(0);
  top.current = clamp(Math.max(Math.min(top.current, at), at - room + 1), rows.length - room);

  const columns = all.filter(({ needs = 0 }) => width >= needs);
  const shown = rows.slice(top.current, top.current + room);
  const lines = [
    { key: "", isCurrent: false, cells: columns.map(({ title }) => [dim(title)]) },
    ...shown.map((row) => ({
      key: keyOf(row),
      isCurrent: isFocused && row === current,
      cells: columns.map(({ cell }) => toSpans(cell(row))),
    })),
  ];
  const widths = columns.map(({ width = 24 }, index) =>
    Math.min(width, Math.max(...lines.map(({ cells }) => lengthOf(cells[index])))),
  );
  const isCut = [top.current > 0, top.current + room < rows.length];

  return (
    <Box flexDirection="column" height={height}>
      {lines.map(({ key, isCurrent, cells }, row) => (
        <Box key={key} height={1} flexShrink={0}>
          <Box width={2} flexShrink={0}>
            <Line spans={[isCurrent ? { text: "›", tone: "busy" } : dim(edgeMark(row, room, isCut))]} />
          </Box>
          {columns.map(({ title }, index) => (
            <Box
              key={title}
              {...(index < columns.length - 1 && { width: widths[index], marginRight: GAP, flexShrink: 0 })}
            >
              <Line spans={cells[index] ?? []} bold={isCurrent} />
            </Box>
          ))}
        </Box>
      ))}
    </Box>
  );
}

function edgeMark(row: number, last: number, [hasAbove, hasBelow]: boolean[]): string {
  return row === 0 && hasAbove ? "↑" : row === last && hasBelow ? "↓" : "";
}

function toSpans(cell: string | Span | Span[]): Span[] {
  return typeof cell === "string" ? [{ text: cell }] : [cell].flat();
}

function lengthOf(spans: Span[] = []): number {
  return spans.reduce((sum, { text }) => sum + widthOf(text), 0);
}

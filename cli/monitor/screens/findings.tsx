import { findingNote, gapsOf, LIST_NAMES, matchesFinding, placeOf, reviewNote } from "../../../hub/format/index.ts";
import type { DiffLine } from "../../../hub/read/excerpt.ts";
import { type ListedFinding, readReviews } from "../../../hub/read/reviews.ts";
import { useMonitor, useRead } from "../context.ts";
import { useFooter } from "../footer.ts";
import { Frame, Rule, useBodyHeight } from "../frame.tsx";
import { OPENING_KEYS } from "../keys.ts";
import { toned } from "../marks.ts";
import { dim, Lines, type Span } from "../span.tsx";
import { type Column, Table, useCursor } from "../table.tsx";
import { wrap } from "../wrap.ts";
import { TextScreen } from "./text.tsx";

const COLUMNS: Column<ListedFinding>[] = [
  { title: "SEVERITY", cell: ({ severity, list }) => (list === "findings" ? toned(severity) : dim(severity)) },
  {
    title: "VERDICT",
    needs: 70,
    cell: ({ verdict, list }) => (list === "findings" ? verdict : dim(LIST_NAMES[list].toLowerCase())),
  },
  { title: "PLACE", width: 32, cell: placeOf },
  { title: "TITLE", cell: ({ title }) => title },
];

/** A run's findings, above the one that the cursor is on. */
export function FindingsScreen({ id }: { id: string }) {
  const { watcher, width, open } = useMonitor();
  const { data: reviews, error } = useRead(() => readReviews(watcher.runs.run(id)), id);
  const footer = useFooter();
  const all = reviews?.flatMap(({ findings }) => findings) ?? [];
  const shown = all.filter((finding) => matchesFinding(finding, footer.filter));
  const cursor = useCursor(shown, (finding) => `${all.indexOf(finding)}`);
  const { current } = cursor;
  const notices = [error, ...(reviews ?? []).flatMap(gapsOf)].flatMap((text): Span[] =>
    text ? [{ text, tone: "warn" }] : [],
  );
  const height = useBodyHeight() - notices.length;
  const listHeight = Math.min(shown.length + 1, Math.ceil(height / 3));

  const title = [{ text: "Findings  ", bold: true }, dim(reviews?.map(reviewNote).join("; ") ?? "")];
  const read = () => current && open(inFull(current));
  const bindings = [
    ...cursor.bindings,
    ...footer.filterBindings,
    current && { keys: OPENING_KEYS, hint: "enter read", act: read },
  ];
  return (
    <Frame title={title} footer={footer} bindings={bindings}>
      <Lines lines={notices} />
      {current ? (
        <>
          <Table columns={COLUMNS} cursor={cursor} height={listHeight} />
          <Rule label={`${shown.indexOf(current) + 1} of ${shown.length}`} />
          <Lines lines={wrap(describe(current), width).slice(0, height - listHeight - 1)} />
        </>
      ) : (
        reviews && <Lines lines={[dim(all.length > 0 ? "No finding matches." : "No findings.")]} />
      )}
    </Frame>
  );
}

function inFull(finding: ListedFinding) {
  const title = [toned(finding.severity), { text: `  ${placeOf(finding)}` }];
  return <TextScreen key="finding" title={title} paragraphs={describe(finding)} />;
}

function describe(finding: ListedFinding): Span[] {
  const { id, title, body, fix, reason, diff } = finding;
  const texts = [body, fix && `Fix: ${fix}`, reason && `Reason for the verdict: ${reason}`];
  return [
    { text: title, bold: true },
    dim(`${findingNote(finding)} · ${id}`),
    ...texts.flatMap((text) => (text ? { text } : [])),
    { text: "" },
    ...diff.map(drawLine),
  ];
}

function drawLine({ mark, line, old_line, text, flagged }: DiffLine): Span {
  const tone = ({ "+": "good", "-": "bad", " ": flagged ? undefined : "dim" } as const)[mark];
  return { text: `${flagged ? "▶" : " "}${`${line ?? old_line}`.padStart(5)} ${mark} ${text}`, tone, bold: flagged };
}

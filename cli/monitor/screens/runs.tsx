import { useMemo } from "react";
import { describeUsage } from "../../../engine/record/describe.ts";
import { ago, runNote, runTime, shownStatus } from "../../../hub/format/index.ts";
import type { RunRow } from "../../../hub/read/run-row.ts";
import { useMonitor, useNow } from "../context.ts";
import { useFooter } from "../footer.ts";
import { Frame, Rule, useBodyHeight } from "../frame.tsx";
import { OPENING_KEYS } from "../keys.ts";
import { markOf, toned } from "../marks.ts";
import { dim, Lines } from "../span.tsx";
import { type Column, Table, useCursor } from "../table.tsx";
import type { TabProps } from "./overview.tsx";
import { RunScreen, runBindings } from "./run.tsx";
import { Steps, useStepCursor } from "./steps.tsx";
import { useRun } from "./use-run.ts";

const NO_RUNS = [{ text: "No runs yet." }, dim("Start one with flow run WORKFLOW, and it shows here as it happens.")];

/** The runs, above the steps of the one that the cursor is on. */
export function RunsTab({ title, tabs }: TabProps) {
  const monitor = useMonitor();
  const { runs } = monitor.live;
  const footer = useFooter();
  const { watcher } = monitor;
  const search = footer.filter;
  // A search goes further back than the runs that are on show.
  const found = useMemo(() => (search ? watcher.findRuns({ search }) : runs), [watcher, search, runs]);
  const cursor = useCursor(found, ({ run }) => run);
  const { current, rows } = cursor;
  const { data: run } = useRun(current?.run);
  const steps = useStepCursor(run?.steps ?? []);
  const now = useNow(runs.some(({ status }) => status === "running") ? 1000 : undefined);
  const height = useBodyHeight();
  const listHeight = Math.min(rows.length + 1, Math.ceil(height / 2));

  const open = () => current && monitor.open(<RunScreen key="run" id={current.run} />);
  const bindings = [
    ...cursor.bindings,
    tabs,
    ...footer.filterBindings,
    current && { keys: OPENING_KEYS, hint: "enter open", act: open },
    ...(run && run.run === current?.run ? runBindings(run, monitor, footer) : []),
  ];
  return (
    <Frame title={title} footer={footer} bindings={bindings}>
      {current ? (
        <>
          <Table columns={columns(now, monitor.width)} cursor={cursor} height={listHeight} />
          <Rule label={run?.run} />
          {run && <Steps cursor={steps} height={height - listHeight - 1} now={now} isFocused={false} />}
        </>
      ) : (
        <Lines lines={runs.length > 0 ? [dim("No run matches.")] : NO_RUNS} />
      )}
    </Frame>
  );
}

function columns(now: number, width: number): Column<RunRow>[] {
  return [
    { title: "STATUS", cell: (row) => [markOf(shownStatus(row)), toned(shownStatus(row))] },
    {
      title: "RUN",
      width: Math.floor(width / 3),
      cell: ({ workflow, title }) => [{ text: workflow }, dim(` ${title}`)],
    },
    { title: "STARTED", needs: 100, cell: ({ started }) => ago(started, now) },
    { title: "TIME", needs: 70, cell: (row) => runTime(row, now) },
    { title: "SPENT", needs: 120, cell: ({ usage }) => describeUsage(usage) },
    { title: "", cell: (row) => dim(runNote(row)) },
  ];
}

import { basename } from "node:path";
import { useState } from "react";
import { shownStatus } from "../../../hub/format/index.ts";
import type { Snapshot } from "../../../hub/live.ts";
import { useMonitor } from "../context.ts";
import type { Binding } from "../keys.ts";
import { dim, type Span } from "../span.tsx";
import { AgentsTab } from "./agents.tsx";
import { RunsTab } from "./runs.tsx";
import { WorkersTab } from "./workers.tsx";

export interface TabProps {
  title: Span[];
  /** Switches between the tabs. */
  tabs: Binding;
}

const TABS = [
  { name: "Runs", Tab: RunsTab },
  { name: "Agents", Tab: AgentsTab },
  { name: "Workers", Tab: WorkersTab },
] as const;

export function Overview() {
  const { watcher, live } = useMonitor();
  const [index, setIndex] = useState(0);
  const { Tab } = TABS[index] ?? TABS[0];
  const title = [
    { text: `${basename(watcher.project.dir)}  `, bold: true },
    ...TABS.map(({ name }, at): Span => (at === index ? { text: `[${name}]`, tone: "busy" } : dim(` ${name} `))),
    ...summarise(live),
  ];
  const act = (key: string): void => setIndex(key === "tab" ? (index + 1) % TABS.length : Number(key) - 1);
  return <Tab title={title} tabs={{ keys: ["tab", "1", "2", "3"], hint: "tab switch", act }} />;
}

function summarise({ runs, agents }: Snapshot): Span[] {
  const count = (status: string): number => runs.filter((row) => shownStatus(row) === status).length;
  const busy = agents.filter(({ run }) => run).length;
  const parts = [
    [count("running"), "running", "busy"],
    [count("waiting"), "waiting", "warn"],
    [busy, busy === 1 ? "agent at work" : "agents at work", "busy"],
  ] as const;
  return parts.flatMap(([number, what, tone]) => (number > 0 ? { text: `  ${number} ${what}`, tone } : []));
}

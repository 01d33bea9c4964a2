import { basename } from "node:path";
import { useState } from "react";
import { shownStatus, TONES } from "../../../hub/format.ts";
import type { Snapshot } from "../../../hub/live.ts";
import { useMonitor } from "../context.ts";
import type { Binding } from "../keys.ts";
import { dim, type Span } from "../span.tsx";
import { RunsTab } from "./runs.tsx";

export interface TabProps {
  title: Span[];
  /** Switches between the tabs. */
  tabs: Binding;
}

const TABS = [{ name: "Runs", Tab: RunsTab }] as const;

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

function summarise({ runs }: Snapshot): Span[] {
  return (["running", "waiting"] as const).flatMap((status) => {
    const count = runs.filter((row) => shownStatus(row) === status).length;
    return count > 0 ? { text: `  ${count} ${status}`, tone: TONES[status] } : [];
  });
}

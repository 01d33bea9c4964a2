import { basename } from "node:path";
import { useState } from "react";
import { useMonitor } from "../context.ts";
import type { Binding } from "../keys.ts";
import { dim, type Span } from "../span.tsx";
import { RunsTab } from "./runs.tsx";

export interface TabProps {
  title: Span[];
  /** Switches between the tabs. */
  tabs: Binding;
}

const TABS = [RunsTab];

export function Overview() {
  const { watcher, live } = useMonitor();
  const [index, setIndex] = useState(0);
  const Tab = TABS[index] ?? RunsTab;
  return (
    <Tab
      title={[dim(basename(watcher.project.dir) + live.runs.length)]}
      tabs={{ keys: ["tab"], act: () => setIndex(0) }}
    />
  );
}

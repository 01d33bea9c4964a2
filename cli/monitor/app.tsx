import { setTimeout as delay } from "node:timers/promises";
import { useApp } from "ink";
import { type ReactElement, useEffect, useState } from "react";
import { applyChange, EMPTY, type Snapshot } from "../../hub/live.ts";
import type { Watcher } from "../../hub/watch/watcher.ts";
import { FRAME_MS, MonitorContext } from "./context.ts";
import { useKeyQueue } from "./keys.ts";
import { Overview } from "./screens/overview.tsx";
import { RunScreen } from "./screens/run.tsx";

export function App({ watcher, run }: { watcher: Watcher; run: string | undefined }) {
  const live = useLive(watcher);
  const size = useSize();
  const keyHandler = useKeyQueue();
  const [screens, setScreens] = useState<ReactElement[]>([
    <Overview key="overview" />,
    ...(run ? [<RunScreen key="run" id={run} />] : []),
  ]);
  if (!live) return null;

  const open = (screen: ReactElement): void => setScreens([...screens, screen]);
  const back = screens.length > 1 ? () => setScreens(screens.slice(0, -1)) : undefined;
  // Those beneath draw nothing, but stay, so that going back finds the cursor where it was.
  return screens.map((screen) => (
    <MonitorContext
      key={screen.key}
      value={{ watcher, live, ...size, keyHandler, open, back, isShown: screen === screens.at(-1) }}
    >
      {screen}
    </MonitorContext>
  ));
}

function useLive(watcher: Watcher): Snapshot | undefined {
  const [live, setLive] = useState<Snapshot>();
  const { exit } = useApp();
  useEffect(() => {
    const leaving = new AbortController();
    async function follow(): Promise<void> {
      for await (const changes of watcher.changes(leaving.signal)) {
        setLive((before = EMPTY) => changes.reduce(applyChange, before));
        await delay(FRAME_MS);
      }
    }
    follow().catch(exit);
    return () => leaving.abort();
  }, [watcher, exit]);
  return live;
}

/** One row is left over, since Ink ends each frame with a newline. */
function useSize(): { width: number; height: number } {
  const [, setResizes] = useState(0);
  useEffect(() => {
    const onResize = (): void => setResizes((count) => count + 1);
    process.stdout.on("resize", onResize);
    return () => void process.stdout.off("resize", onResize);
  }, []);
  return { width: process.stdout.columns || 80, height: Math.max(6, (process.stdout.rows || 24) - 1) };
}

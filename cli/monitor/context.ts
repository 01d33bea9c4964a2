import { createContext, type ReactElement, type RefObject, useContext, useEffect, useRef, useState } from "react";
import { messageOf } from "../../engine/errors.ts";
import type { Snapshot } from "../../hub/live.ts";
import type { Watcher } from "../../hub/watch/watcher.ts";

/** What a screen is given. */
export interface Monitor {
  watcher: Watcher;
  live: Snapshot;
  width: number;
  height: number;
  /** No other screen lies on top of it. */
  isShown: boolean;
  keyHandler: RefObject<(key: string) => void>;
  /** The screen needs a `key`. */
  open(screen: ReactElement): void;
  back: (() => void) | undefined;
}

export const FRAME_MS = 300;

export const MonitorContext = createContext<Monitor | null>(null);

export function useMonitor(): Monitor {
  return useContext(MonitorContext) as Monitor;
}

/** The time, renewed at this interval. An idle monitor draws only for this, so the interval is long unless need be. */
export function useNow(intervalMs = 30_000): number {
  const [, setTime] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTime(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return Date.now();
}

/** Reads something, and again whenever `revision` changes. Meanwhile the last one stays. */
export function useRead<Value>(read: () => Value | Promise<Value>, revision: string): { data?: Value; error?: string } {
  const [state, setState] = useState<{ data?: Value; error?: string }>({});
  const asked = useRef<string>(undefined);
  useEffect(() => {
    if (asked.current === revision) return;
    asked.current = revision;
    Promise.resolve()
      .then(read)
      .then(
        (data) => ({ data }),
        (thrown) => ({ error: messageOf(thrown) }),
      )
      .then((outcome) => asked.current === revision && setState(outcome));
  });
  return state;
}

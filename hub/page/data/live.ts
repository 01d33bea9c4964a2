import { createContext } from "preact";
import { useCallback, useContext, useEffect, useState } from "preact/hooks";
import { applyChange, type Change, EMPTY, type Snapshot, withRuns } from "../../live.ts";
import type { RunRow } from "../../read/run-row.ts";
import { ApiError, parse, request } from "./api.ts";
import { onTokenChange } from "./token.ts";

export interface Live extends Snapshot {
  connection: "connecting" | "live" | "offline" | "unauthorized";
  /** Counts the connections made. Whatever was fetched before the latest may be out of date. */
  epoch: number;
  /** For older runs than the stream brings. */
  addRuns(rows: RunRow[]): void;
}

const RETRY_MS = 1000;
/** The server speaks at least every 15 seconds. */
const SILENCE_MS = 40_000;

export const LiveContext = createContext<Live>({ ...EMPTY, connection: "connecting", epoch: 0, addRuns() {} });

export function useLive(): Live {
  return useContext(LiveContext);
}

/** Follows the server's stream, and connects again whenever it breaks. */
export function useConnection(): Live {
  const [state, setState] = useState({ snapshot: EMPTY, connection: "connecting" as Live["connection"], epoch: 0 });
  const [tries, setTries] = useState(0);
  useEffect(() => onTokenChange(() => setTries((count) => count + 1)), []);

  useEffect(() => {
    const leaving = new AbortController();
    const onChange = (change: Change): void =>
      setState(({ snapshot, epoch }) => ({
        snapshot: applyChange(snapshot, change),
        connection: "live",
        epoch: epoch + Number(change.type === "snapshot"),
      }));
    readStream(onChange, leaving.signal).catch((thrown) => {
      if (leaving.signal.aborted) return;
      const isRefused = thrown instanceof ApiError && thrown.code === "unauthorized";
      setState((before) => ({ ...before, connection: isRefused ? "unauthorized" : "offline" }));
      if (!isRefused) setTimeout(() => setTries(tries + 1), RETRY_MS);
    });
    return () => leaving.abort();
  }, [tries]);

  const addRuns = useCallback(
    (rows: RunRow[]) => setState((before) => ({ ...before, snapshot: withRuns(before.snapshot, rows) })),
    [],
  );
  return { ...state.snapshot, connection: state.connection, epoch: state.epoch, addRuns };
}

/** `EventSource` cannot send the token. This ends only by throwing. */
async function readStream(onChange: (change: Change) => void, signal: AbortSignal): Promise<never> {
  const { body } = await request("/monitor/stream", { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const silence = setTimeout(() => reader?.cancel(), SILENCE_MS);
    const chunk = await reader?.read().finally(() => clearTimeout(silence));
    if (!chunk || chunk.done) throw new Error("The stream has ended.");
    const events = (rest + chunk.value).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of events) {
      const [, type, data] = /^event: (\w+)\ndata: (.*)/s.exec(event) ?? [];
      if (data) onChange({ type, data: parse(data) } as Change);
    }
  }
}

import { type Dispatch, type StateUpdater, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type ApiError, get } from "./api.ts";
import { useLive } from "./live.ts";

export interface Resource<Value> {
  data?: Value;
  error?: ApiError;
}

/**
 * Fetches a path, and again when `revision` changes or the server comes back. Meanwhile the last answer stays. One
 * request is under way at a time, so a busy run cannot pile them up.
 */
export function useResource<Value>(path: string | null, revision: unknown = ""): Resource<Value> {
  const wanted = `${useLive().epoch} ${revision} ${path}`;
  const [got, setGot] = useState<Resource<Value> & { path?: string; wanted?: string }>({});
  const isFetching = useRef(false);

  useEffect(() => {
    if (path === null || isFetching.current || got.wanted === wanted) return;
    isFetching.current = true;
    get<Value>(path)
      .then(
        (data) => ({ data }),
        (error: ApiError) => (error.code === "offline" && got.path === path && got.data ? got : { error }),
      )
      .then((resource) => {
        isFetching.current = false;
        setGot({ ...resource, path, wanted });
      });
  });
  return got.path === path ? got : {};
}

/** The time, renewed at this interval. */
export function useNow(intervalMs = 20_000): number {
  const [, setTime] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTime(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return Date.now();
}

/** A text that this browser keeps. */
export function useStored(key: string): [string, Dispatch<StateUpdater<string>>] {
  const [text, setText] = useState(() => localStorage.getItem(key) ?? "");
  useLayoutEffect(() => (text ? localStorage.setItem(key, text) : localStorage.removeItem(key)), [key, text]);
  return [text, setText];
}

export interface Action {
  isBusy: boolean;
  error?: ApiError;
  perform(work: () => Promise<unknown>): Promise<void>;
}

/** Something that a person asked for: whether it is under way, and how it last failed. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "perform">>({ isBusy: false });
  async function perform(work: () => Promise<unknown>): Promise<void> {
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: error as ApiError });
    }
  }
  return { ...state, perform };
}

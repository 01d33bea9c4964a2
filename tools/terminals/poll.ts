import { watch } from "node:fs";

interface Polling {
  signal: AbortSignal;
  everyMs: number;
  forMs: number;
  /** A change in this folder ends a pause early. */
  watching?: string;
}

/** Asks until there is an answer, or until the time is up: then it is undefined. */
export async function poll<Answer>(
  { signal, everyMs, forMs, watching }: Polling,
  ask: () => Answer | undefined | Promise<Answer | undefined>,
): Promise<Answer | undefined> {
  const deadline = performance.now() + forMs;
  let wake = (): void => {};
  const onChange = (): void => wake();
  const stopWatching = watching ? watchQuietly(watching, onChange) : undefined;
  signal.addEventListener("abort", onChange);
  try {
    for (;;) {
      signal.throwIfAborted();
      // Made before asking, so that a change during the question is not missed.
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const left = deadline - performance.now();
      const answer = await ask();
      if (answer !== undefined || left <= 0) return answer;
      const timer = setTimeout(wake, Math.min(everyMs, left));
      await woken;
      clearTimeout(timer);
    }
  } finally {
    signal.removeEventListener("abort", onChange);
    stopWatching?.();
  }
}

/** A system can run out of watches, and polling gets the same answer a little later. */
function watchQuietly(folder: string, onChange: () => void): (() => void) | undefined {
  try {
    const watcher = watch(folder, onChange).on("error", onChange);
    return () => watcher.close();
  } catch {
    return undefined;
  }
}

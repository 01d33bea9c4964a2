import { render } from "ink";
import type { Watcher } from "../../hub/watch/watcher.ts";
import { App } from "./app.tsx";

const ENTER_FULL_SCREEN = "\u001b[?1049h\u001b[H";
const LEAVE_FULL_SCREEN = "\u001b[?1049l";

/** Resolves once the person has left, with the terminal as it was. */
export async function showMonitor(watcher: Watcher, run: string | undefined): Promise<void> {
  // When a frame is as high as the terminal, as after a resize, Ink clears it, and the user's scrollback with it.
  const stdout = Object.create(process.stdout, { rows: { value: Number.POSITIVE_INFINITY } });
  process.stdout.write(ENTER_FULL_SCREEN);
  try {
    const app = render(<App watcher={watcher} run={run} />, { stdout, patchConsole: false });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => app.unmount());
    await app.waitUntilExit();
  } finally {
    process.stdout.write(LEAVE_FULL_SCREEN);
  }
}

import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import type { Watcher } from "../watch/watcher.ts";

export function monitorRoutes(watcher: Watcher): Hono {
  return new Hono()
    .get("/", async (context) => context.json(await watcher.overview()))
    .get("/stream", (context) =>
      streamSSE(context, async (stream) => {
        const closing = new AbortController();
        stream.onAbort(() => closing.abort());
        for await (const changes of watcher.changes(closing.signal)) {
          // A comment keeps a quiet connection open, and shows a client that it still is.
          if (changes.length === 0) await stream.write(":\n\n");
          for (const { type, data } of changes) await stream.writeSSE({ event: type, data: JSON.stringify(data) });
        }
      }),
    );
}

import { existsSync } from "node:fs";
import type { Page } from "../backend.ts";
import type { Cmux } from "./cmux.ts";

interface Logged {
  entries?: { level: string; text: string }[];
  errors?: { message: string }[];
}

/** What a browser panel shows now. */
export async function inspectPage(cmux: Cmux, surface: string, screenshotFile: string): Promise<Page> {
  const browser = ["browser", surface];
  const url = await cmux.run(...browser, "get", "url");
  const snapshot = await cmux.run(...browser, "snapshot", "--interactive");
  const { entries = [] } = await cmux.json<Logged>(...browser, "console", "list");
  const { errors = [] } = await cmux.json<Logged>(...browser, "errors", "list");
  // The rest is still of use when a panel that is out of sight cannot be drawn.
  await cmux.attempt(...browser, "screenshot", "--out", screenshotFile);
  return {
    url,
    snapshot,
    errors: [
      ...entries.filter(({ level }) => level === "error").map(({ text }) => text),
      ...errors.map(({ message }) => message),
    ],
    screenshot: existsSync(screenshotFile) ? screenshotFile : null,
  };
}

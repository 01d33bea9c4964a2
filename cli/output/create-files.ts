import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { displayPath } from "../../engine/diagnostics.ts";
import { invalidInput, messageOf } from "../../engine/errors.ts";
import { print, printJson, tell } from "./streams.ts";

/** Writes new files and lists them. If one is already there, none is written. */
export function createFiles(files: Record<string, string>, advice: string, { json }: { json?: boolean }): void {
  const paths = Object.keys(files);
  const taken = paths.find(existsSync);
  if (taken)
    throw invalidInput(`${displayPath(taken)} already exists, and was left as it is. Edit it, or move it away.`);
  for (const [path, text] of Object.entries(files)) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: "wx" });
    } catch (thrown) {
      throw invalidInput(`Cannot write ${displayPath(path)}: ${messageOf(thrown)}`);
    }
  }
  if (json) printJson({ files: paths });
  else print(paths.map(displayPath).join("\n"));
  tell(advice, "dim");
}

import { oneLine } from "../engine/text.ts";

const MOST_NAMED = 12;

/** Names for a sentence: `a, b and 3 more`. */
export function listing(names: readonly string[]): string {
  const shown = names.slice(0, MOST_NAMED).map((name) => oneLine(name));
  return shown.join(", ") + (names.length > shown.length ? ` and ${names.length - shown.length} more` : "");
}

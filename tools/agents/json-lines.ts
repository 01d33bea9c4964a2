import { type Fields, isMap } from "../../engine/json.ts";

/** The object on a line. Agent programs and their wrappers also print lines that are none. */
export function parseLine(line: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isMap(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function parseLines(text: string): Fields[] {
  return text
    .split("\n")
    .map(parseLine)
    .filter((line) => line !== undefined);
}

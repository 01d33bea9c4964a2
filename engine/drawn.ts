// biome-ignore-all lint/suspicious/noControlCharactersInRegex: these are a terminal's own bytes
import { printable } from "./text.ts";

const TITLE_OR_LINK = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;
const TO_LINE_START = /\r|\x1b\[[01]?G/;
const ERASE_LINE = /\x1b\[[02]?K/;

/** A program's output as plain text. Of a line that it redrew, such as a progress bar, only the last state is left. */
export function asLastDrawn(output: string): string {
  return output.split("\n").map(lastState).join("\n");
}

function lastState(line: string): string {
  const states = line.replace(TITLE_OR_LINK, "").split(TO_LINE_START);
  return printable(states.findLast((state) => ERASE_LINE.test(state) || printable(state)) ?? "");
}

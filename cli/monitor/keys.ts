import { useInput } from "ink";
import { type RefObject, useEffect, useRef, useState } from "react";

export interface Binding {
  /** Characters, or the names below. */
  keys: string[];
  /** For the last line of the screen, such as `f findings`. */
  hint?: string;
  act(key: string): unknown;
}

export const OPENING_KEYS = ["return", "rightArrow", "l"];

const NAMED = [
  "upArrow",
  "downArrow",
  "leftArrow",
  "rightArrow",
  "pageUp",
  "pageDown",
  "home",
  "end",
  "return",
  "escape",
  "tab",
  "backspace",
  "delete",
] as const;
const IN_A_BURST: Record<string, string> = { "\r": "return", "\n": "return", "\t": "tab", "\u007f": "backspace" };

/** Keys can arrive several at once. Each goes to the handler of the screen as the key before it left it. */
export function useKeyQueue(): RefObject<(key: string) => void> {
  const handler = useRef((_key: string) => {});
  const [queue, setQueue] = useState<string[]>([]);
  useInput((input, flags) => {
    const name = NAMED.find((each) => flags[each]);
    const typed = flags.ctrl || flags.meta ? [] : [...input].map((char) => IN_A_BURST[char] ?? char);
    setQueue((waiting) => [...waiting, ...(name ? [name] : typed)]);
  });
  useEffect(() => {
    if (queue[0] === undefined) return;
    handler.current(queue[0]);
    setQueue((waiting) => waiting.slice(1));
  }, [queue]);
  return handler;
}

/** The keys that move through a list or a text. `move` is given a distance, which is infinite for an end. */
export function movement(page: number, move: (by: number) => void): Binding[] {
  return [
    { keys: ["upArrow", "k"], hint: "↑↓ move", act: () => move(-1) },
    { keys: ["downArrow", "j"], act: () => move(1) },
    { keys: ["pageUp", "b"], act: () => move(-page) },
    { keys: ["pageDown", " "], act: () => move(page) },
    { keys: ["home", "g"], act: () => move(Number.NEGATIVE_INFINITY) },
    { keys: ["end", "G"], act: () => move(Number.POSITIVE_INFINITY) },
  ];
}

export function clamp(value: number, most: number): number {
  return Math.max(0, Math.min(value, most));
}

import type { Screen } from "../backend.ts";

/** Nobody types these, so a line that ends in one ends with the prompt. */
const DRAWN_ENDING = /[❯❱➤➜→›»λ▶\ue0b0]$/u;
/** Where a prompt can end. What follows the first of them was typed. */
const ENDING = /[$#%>❯❱➤➜→›»λ▶\ue0b0](?= |$)/u;
/** oh-my-zsh's default theme has its arrow at the start. */
const OH_MY_ZSH = /^(\(\S+\) )?➜ {2}\S+( git:\(\S+\)( ✗)?)?$/u;
const RIGHT_PROMPT = / {8,}\S.*$/;

/** Whether the cursor stands at a shell's prompt with nothing typed. In doubt it does not. */
export function isAtEmptyPrompt(screen: Screen, usersPrompt?: RegExp): boolean {
  const line = cursorLine(screen);
  if (!line) return false;
  if (usersPrompt?.test(line) || DRAWN_ENDING.test(line) || OH_MY_ZSH.test(line)) return true;
  if (ENDING.exec(line)?.index !== line.length - 1) return false;
  // A ">" with no user or folder before it continues a command, or belongs to a `read`.
  return !line.endsWith(">") || /[@~/]/.test(line);
}

/** The line that typing would go to, without a prompt on the right. Empty if text stands after the cursor. */
export function cursorLine({ rows, cursor }: Screen): string {
  const last = rows.findLastIndex(Boolean);
  let line = (rows[last] ?? "").replace(RIGHT_PROMPT, "");
  if (!cursor) return line;
  if (cursor.y !== last || cursor.x < [...line].length) return "";
  for (let y = last - 1; [...(rows[y] ?? "")].length >= cursor.width; y--) line = rows[y] + line;
  return line;
}

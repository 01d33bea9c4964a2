import { messageOf } from "../../engine/errors.ts";

const FENCED = /```(?:json)?[ \t]*\r?\n([^`]*)```/i;
/** An object with a key, anywhere; any other object, or a list, only where it starts a line and is not a link. */
const OPENING = /\{\s*"|^[ \t]*(?:\[\s*(?:["{[]|(?:[-\d][-\d.,\s]*)?\][ \t]*$)|\{\s*\}[ \t]*$)/gm;

/**
 * The JSON value in a message that may also hold prose or a code fence. Of several, the longest is the answer, even
 * if it is broken: otherwise an example, or one whole item of a list that was cut short, would pass for it.
 */
export function findJson(message: string): unknown {
  try {
    return JSON.parse(message);
  } catch {
    const json = longestValue(message) || FENCED.exec(message)?.[1];
    if (!json) throw new Error("it holds no JSON");
    try {
      return JSON.parse(json);
    } catch (thrown) {
      throw new Error(`its JSON is broken: ${messageOf(thrown)}`);
    }
  }
}

function longestValue(message: string): string {
  const opening = new RegExp(OPENING);
  let longest = "";
  for (let match = opening.exec(message); match; match = opening.exec(message)) {
    opening.lastIndex = endOfValue(message, match.index);
    if (opening.lastIndex - match.index >= longest.length) longest = message.slice(match.index, opening.lastIndex);
  }
  return longest;
}

function endOfValue(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === "\\") index++;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return index + 1;
  }
  return text.length;
}

import { CST, Lexer } from "yaml";
import { LIMITS } from "../limits.ts";

/** A smaller text parses quickly whatever it holds. */
const HARMLESS_LENGTH = 64 * 1024;
const VALUE_STARTS = [CST.SCALAR, '"', "'", "[", "{", "*"];

export const TOO_DEEP = `This is nested over ${LIMITS.dataNesting} deep.`;

/** The syntax tree takes half a kilobyte for each value, so a text with too many is refused before it is built. */
export function findExcess(text: string): { offset: number; message: string } | undefined {
  if (text.length <= HARMLESS_LENGTH) return undefined;
  let [offset, values, depth, isContent] = [0, 0, 0, false];
  for (const token of new Lexer().lex(text)) {
    if (!isContent && (token === "-" || VALUE_STARTS.includes(token[0] ?? ""))) values++;
    if (!isContent) depth += Number(token === "[" || token === "{") - Number(token === "]" || token === "}");
    if (depth > LIMITS.dataNesting) return { offset, message: TOO_DEEP };
    if (values > LIMITS.values) {
      return {
        offset,
        message: "A file can hold 500,000 keys and values at most. Keep data in a file that a step reads.",
      };
    }
    isContent = token === CST.SCALAR;
    if (!isContent && token !== CST.DOCUMENT && token !== CST.FLOW_END) offset += token.length;
  }
  return undefined;
}

import { isDeepStrictEqual } from "node:util";
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  Lexer,
  type Node,
  type Pair,
  parseDocument,
  type ToStringOptions,
  type YAMLMap,
} from "yaml";

/**
 * Changes one entry of a YAML text that a person wrote. `edit` may add, change or delete the entry at `path`.
 * Its lines are written again, comments included, and every other line stays as it was typed.
 */
export function editEntry(text: string, path: string[], edit: (document: Document) => void): string {
  const options = { merge: true };
  const original = parseDocument(text, options);
  const document = original.clone();
  edit(document);
  const whole = document.toString(styleOf(text));
  const rewritten = parseDocument(whole, options);

  const spliced = splice({ text, node: original.contents }, { text: whole, node: rewritten.contents }, path) ?? whole;
  const result = parseDocument(spliced, options);
  // In an odd layout, the lines may not be the whole entry. Then the library's own formatting is the safe one.
  const isSame = result.errors.length === 0 && isDeepStrictEqual(result.toJS(), rewritten.toJS());
  return isSame && countComments(spliced) === countComments(whole) ? spliced : whole;
}

function countComments(text: string): number {
  return [...new Lexer().lex(text)].filter((token) => token.startsWith("#")).length;
}

function styleOf(text: string): ToStringOptions {
  const indent = /^ +(?=[^\s#])/m.exec(text)?.[0].length ?? 2;
  return { indent, lineWidth: 0, flowCollectionPadding: !/\{[^\s{}]/.test(text) };
}

interface Side {
  text: string;
  node: unknown;
}

/** Takes lines from `after` for the deepest entry on the path that has lines of its own on both sides. */
function splice(before: Side, after: Side, [key, ...rest]: string[]): string | undefined {
  if (key === undefined || !isBlockMap(before.node) || !isBlockMap(after.node)) return undefined;
  const [old, changed] = [pairOf(before.node, key), pairOf(after.node, key)];
  const deeper = old && changed && splice({ ...before, node: old.value }, { ...after, node: changed.value }, rest);
  if (deeper) return deeper;

  const target = linesOf(old ?? (before.node.items.at(-1) as Pair), before.text);
  let lines = "";
  if (changed) {
    const { start, end, indent } = linesOf(changed, after.text);
    lines = after.text.slice(start, end).replace(new RegExp(`^${indent}(?=.)`, "gm"), target.indent);
  }
  const head = before.text.slice(0, old ? target.start : target.end).replace(/(?<=[^\n])$/, "\n");
  return head + lines + before.text.slice(target.end);
}

function isBlockMap(node: unknown): node is YAMLMap {
  return isMap(node) && !node.flow;
}

function pairOf(map: YAMLMap, key: string): Pair | undefined {
  return map.items.find((pair) => isScalar(pair.key) && pair.key.value === key);
}

function linesOf({ key, value }: Pair, text: string): { start: number; end: number; indent: string } {
  const from = (key as Node).range?.[0] ?? 0;
  const to = (isNode(value) && value.range?.[1]) || from + 1;
  const start = text.lastIndexOf("\n", from) + 1;
  return { start, end: text.indexOf("\n", to - 1) + 1 || text.length, indent: " ".repeat(from - start) };
}

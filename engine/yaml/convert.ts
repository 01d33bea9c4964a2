import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap, type YAMLSeq } from "yaml";
import { type Fields, isMap as isFields } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { copyEntry, rememberSpelling, setEntry } from "./as-typed.ts";
import { TOO_DEEP } from "./size.ts";

interface Converted {
  value: unknown;
  /** How much text it stands for, with its aliases expanded. */
  size: number;
  spelling?: string;
}

/** YAML reads an unquoted `{{path}}` as a map within a map. */
const LONE_TEMPLATE = /^\{\{[^{}\n]*\}\}$/;
const NOTHING: Converted = { value: null, size: 1 };
/** A valid condition, script and text, so that the value it stands for is not reported a second time. */
const FITS_ANYWHERE: Converted = { value: true, size: 1 };

/**
 * Turns a syntax tree into data. The library's own `toJS` loses spellings, lets `1` and `"1"` collide,
 * and has no position for an alias that is cyclic or expands too far.
 */
export class Converter {
  readonly #anchors = new Map<string, Converted | "open">();
  readonly #text: string;
  readonly #report: (offset: number, message: string) => void;

  constructor(text: string, report: (offset: number, message: string) => void) {
    this.#text = text;
    this.#report = report;
  }

  convert(node: ParsedNode | null, depth = 0): Converted {
    if (!node) return NOTHING;
    if (isAlias(node)) return this.#resolve(node.source, node.range[0]);
    if (depth > LIMITS.dataNesting) return this.#refuse(node, TOO_DEEP);
    if (node.tag?.startsWith("!")) return this.#refuseTag(node.tag, node.range[0]);

    if (node.anchor) this.#anchors.set(node.anchor, "open");
    let converted = this.#contents(node, depth);
    if (converted.size > LIMITS.fileBytes) {
      converted = this.#refuse(node, "With its aliases expanded, this is over the limit of 4 MiB. Use fewer of them.");
    }
    if (node.anchor) this.#anchors.set(node.anchor, converted);
    return converted;
  }

  #contents(node: ParsedNode, depth: number): Converted {
    if (isSeq(node)) return this.#list(node, depth);
    if (isMap(node)) return this.#unquotedTemplate(node) ?? this.#map(node, depth);
    if (!isScalar(node)) return NOTHING;
    const { value, source } = node;
    const respelt = (typeof value === "number" || typeof value === "boolean") && String(value) !== source;
    return { value, size: source.length + 1, spelling: respelt ? source : undefined };
  }

  #list(node: YAMLSeq.Parsed, depth: number): Converted {
    const value: unknown[] = [];
    let size = 1;
    for (const item of node.items) {
      const element = this.convert(item as ParsedNode, depth + 1);
      if (element.spelling) rememberSpelling(value, value.length, element.spelling);
      value.push(element.value);
      size += element.size;
    }
    return { value, size };
  }

  #map(node: YAMLMap.Parsed, depth: number): Converted {
    const value: Fields = {};
    const bases: Fields[] = [];
    let size = 1;
    for (const { key, value: content } of node.items) {
      const name = this.convert(key, depth + 1);
      const entry = this.convert(content, depth + 1);
      const text = name.spelling ?? String(name.value);
      size += name.size + entry.size;
      if (typeof name.value === "object") {
        this.#refuse(key ?? node, "A key must be plain text. If this is a value, put it in quotes.");
      } else if (text === "<<") {
        const merged = [entry.value].flat();
        if (merged.every(isFields)) bases.push(...merged);
        else this.#refuse(key, "`<<` merges maps, as in `<<: *defaults`.");
      } else if (Object.hasOwn(value, text)) {
        this.#refuse(key, `The key "${text}" is given twice. Remove one, or start a new list item with "- ".`);
      } else {
        setEntry(value, text, entry.value);
        if (entry.spelling) rememberSpelling(value, text, entry.spelling);
      }
    }
    for (const base of bases) {
      for (const key of Object.keys(base)) if (!Object.hasOwn(value, key)) copyEntry(base, value, key);
    }
    return { value, size };
  }

  #unquotedTemplate(node: YAMLMap.Parsed): Converted | undefined {
    if (!node.flow || !this.#text.startsWith("{{", node.range[0])) return undefined;
    const text = this.#text.slice(node.range[0], node.range[1]);
    return LONE_TEMPLATE.test(text) ? { value: text, size: text.length } : this.#refuse(node, QUOTE_THE_TEMPLATE);
  }

  #resolve(anchor: string, offset: number): Converted {
    const target = this.#anchors.get(anchor);
    if (typeof target === "object") return target;
    const undefinedAnchor = `There is no anchor &${anchor} above. If this is text, such as a glob, put it in quotes.`;
    this.#report(offset, target ? `The alias *${anchor} is inside its own anchor.` : undefinedAnchor);
    return NOTHING;
  }

  #refuseTag(tag: string, offset: number): Converted {
    this.#report(this.#text.lastIndexOf(tag, offset), QUOTE_THE_BANG);
    return FITS_ANYWHERE;
  }

  #refuse(node: ParsedNode, message: string): Converted {
    this.#report(node.range[0], message);
    return NOTHING;
  }
}

export const QUOTE_THE_TEMPLATE = "YAML reads a value that starts with {{ as a map. Put the whole value in quotes.";
export const QUOTE_THE_BANG = "YAML reads a leading ! as a tag, and drops it. Put the whole value in quotes.";

import { type Fields, isMap, mapValues, type Schema } from "../../engine/json.ts";
import { resolveRef } from "./schema-ref.ts";

const STRUCTURE = ["type", "enum", "const", "properties", "required", "additionalProperties", "items"];
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems"];
/** Refused by one backend or another, so they are told in words. flow's own validation enforces them. */
const HINTS = ["pattern", "format", "minLength", "maxLength", "uniqueItems", "default", "examples"];
const NOTES = ["description", "title", "$schema", "$id", "$comment", "$defs", "definitions"];
const KNOWN = new Set([...STRUCTURE, ...BOUNDS, ...HINTS, ...NOTES, "$ref", "anyOf", "oneOf"]);

const MAX_DEPTH = 9;
const MAX_ENUM = 250;
/** claude takes it as one argument. */
const MAX_BYTES = 100_000;

export interface NativeSchema {
  schema: Schema;
  /** The answer is this property's value, because backends accept only an object at the root. */
  wrapper?: string;
}

class Inexpressible extends Error {}

/**
 * The schema in a form that a backend can hold its model to, or undefined where it has none and must go in the prompt.
 * In the `strict` form every object is closed and every property required, so an optional one may be null.
 */
export function toNativeSchema(root: Schema, form: "plain" | "strict"): NativeSchema | undefined {
  const strict = form === "strict";
  const names = new Map<string, string>();
  const $defs: Fields = {};

  function convert(schema: unknown, depth: number): Fields {
    if (!isMap(schema) || depth > MAX_DEPTH) throw new Inexpressible();
    if (Object.keys(schema).some((keyword) => !KNOWN.has(keyword))) throw new Inexpressible();

    const branches = schema.anyOf ?? schema.oneOf;
    if (schema.$ref || branches) {
      if (STRUCTURE.some((keyword) => keyword in schema)) throw new Inexpressible();
      if (!Array.isArray(branches)) return { $ref: define(String(schema.$ref)) };
      return { ...describe(schema), anyOf: branches.map((branch) => convert(branch, depth)) };
    }

    const values = "const" in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
    const type = schema.type ?? impliedType(schema, values);
    const types = [type].flat();
    if (strict && (!type || (values?.length ?? 0) > MAX_ENUM)) throw new Inexpressible();
    return {
      type,
      ...describe(schema),
      ...pick(schema, BOUNDS),
      ...(values && { enum: values }),
      ...(types.includes("array") && { items: convert(schema.items ?? {}, depth + 1) }),
      ...(types.includes("object") && convertObject(schema, depth)),
    };
  }

  function convertObject(schema: Fields, depth: number): Fields {
    const { properties: declared = {}, required = [] } = schema as { properties?: Fields; required?: string[] };
    const others = schema.additionalProperties;
    const properties = mapValues(declared, (property, name) => {
      const converted = convert(property, depth + 1);
      return strict && !required.includes(name) ? { anyOf: [converted, { type: "null" }] } : converted;
    });
    if (!strict) {
      return { properties, required, additionalProperties: isMap(others) ? convert(others, depth + 1) : others };
    }
    if (others || !schema.properties || required.some((name) => !(name in declared))) throw new Inexpressible();
    return { properties, required: Object.keys(declared), additionalProperties: false };
  }

  function define(ref: string): string {
    if (!names.has(ref)) {
      const name = `${ref.split("/").at(-1)?.replace(/\W/g, "")}_${names.size}`;
      names.set(ref, name);
      $defs[name] = convert(resolveRef(ref, root), 1);
    }
    return `#/$defs/${names.get(ref)}`;
  }

  try {
    const converted = convert(root, 0);
    const wrapper = converted.type === "object" ? undefined : "answer";
    const object = wrapper
      ? { type: "object", properties: { [wrapper]: converted }, required: [wrapper], additionalProperties: false }
      : converted;
    const schema = names.size > 0 ? { ...object, $defs } : object;
    return Buffer.byteLength(JSON.stringify(schema)) > MAX_BYTES ? undefined : { schema, wrapper };
  } catch (thrown) {
    if (thrown instanceof Inexpressible) return undefined;
    throw thrown;
  }
}

function impliedType(schema: Fields, values: unknown[] | undefined): string | string[] | undefined {
  if (schema.properties) return "object";
  if (schema.items) return "array";
  const types = [...new Set(values?.map((value) => (value === null ? "null" : typeof value)))];
  if (types.includes("object")) return undefined;
  return types.length > 1 ? types : types[0];
}

function describe(schema: Fields): Fields {
  const hints = Object.entries(pick(schema, HINTS)).map(([keyword, value]) => `(${keyword}: ${JSON.stringify(value)})`);
  const description = [schema.description ?? schema.title ?? [], hints].flat().join(" ");
  return description ? { description } : {};
}

function pick(schema: Fields, keywords: string[]): Fields {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
}

import { below, keyOf, type Place, type Report } from "../diagnostics.ts";
import { isMap, type Schema } from "../json.ts";
import { suggest } from "../text.ts";

const TYPES = ["string", "integer", "number", "boolean", "array", "object", "null"];
const ANNOTATIONS = ["$anchor", "title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"];
const ONE_SCHEMA = ["items", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else"];
const MANY_SCHEMAS = [
  "properties",
  "patternProperties",
  "$defs",
  "definitions",
  "prefixItems",
  "anyOf",
  "oneOf",
  "allOf",
];

/** Checks the keywords of a schema that a person wrote, since JSON Schema ignores a misspelt one. True if usable. */
export async function checkSchema(schema: Schema, place: Place, report: Report): Promise<boolean> {
  const { compiler } = await import("./compiler.ts");
  const keywords = [...new Set([...ANNOTATIONS, ...Object.keys(compiler.RULES.keywords)])];
  let sound = true;
  const refuse: Report = (at, message) => {
    sound = false;
    report(at, message);
  };

  function visit(node: unknown, at: Place): void {
    if (!isMap(node)) {
      if (typeof node !== "boolean") refuse(at, "A schema is a map, such as {type: string}.");
      return;
    }
    for (const [key, value] of Object.entries(node)) {
      if (ONE_SCHEMA.includes(key)) visit(value, below(at, key));
      else if (MANY_SCHEMAS.includes(key) && typeof value === "object") {
        for (const [name, inner] of Object.entries(value ?? {})) visit(inner, below(at, key, name));
      } else if (key === "type") {
        const unknown = [value].flat().find((type) => !TYPES.includes(String(type)));
        if (unknown !== undefined) refuse(below(at, key), `Unknown type "${unknown}". ${suggest(`${unknown}`, TYPES)}`);
      } else if (!keywords.includes(key) && !key.startsWith("x-")) {
        report(keyOf(at, key), `Unknown key "${key}" in a schema. ${suggest(key, keywords)}`);
      }
    }
  }

  visit(schema, place);
  return sound;
}

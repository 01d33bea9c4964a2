import { isMap, type Schema } from "../json.ts";

/** One field of a schema, for a person to read. */
export interface OutlineRow {
  /** `usage.cost_usd`, `items[].path` */
  name: string;
  type: string;
  description: string;
}

/** A schema's fields as rows, down to `depth`. With `asInput`, each says whether it may be left out. */
export function outline(schema: unknown, { asInput = false, depth = 2 } = {}, prefix = ""): OutlineRow[] {
  if (!isMap(schema) || !isMap(schema.properties) || depth === 0) return [];
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries(schema.properties).flatMap(([key, value]) => {
    const field: Schema = isMap(value) ? value : {};
    const notes = [
      String(field.description ?? "")
        .trim()
        .replace(/(?<=[^.])$/, "."),
      asInput && required.includes(key) && "Required.",
      asInput && "default" in field && `Default: \`${JSON.stringify(field.default)}\`.`,
    ];
    const name = prefix + key;
    const inner = outline(field.items ?? field, { asInput, depth: depth - 1 }, `${name}${field.items ? "[]" : ""}.`);
    return [{ name, type: typeName(field), description: notes.filter(Boolean).join(" ") }, ...inner];
  });
}

function typeName({ type, enum: choices, items }: Schema): string {
  if (Array.isArray(choices)) return choices.map(String).join(" | ");
  const named = (kind: unknown): string =>
    kind === "array" && isMap(items) && typeof items.type === "string" ? `${items.type}[]` : String(kind);
  return [type ?? "any"].flat().map(named).join(" | ");
}

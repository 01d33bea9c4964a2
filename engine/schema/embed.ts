import type { Schema } from "../json.ts";

/** A user's schema as a part of a larger one. An `$id` keeps its `#/…` references pointing into itself. */
export function embed(schema: Schema = {}, id = "data"): Schema {
  return JSON.stringify(schema).includes('"$ref"') ? { $id: `flow:${id}`, ...schema } : schema;
}

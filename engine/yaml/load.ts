import { type Fault, InvalidError } from "../diagnostics.ts";
import type { Schema } from "../json.ts";
import { placeOf } from "../schema/faults.ts";
import { compileSchema } from "../schema/validate.ts";
import { readSource } from "../source.ts";
import { withStrings } from "./as-typed.ts";
import { parseYaml } from "./parse.ts";

/** Reads a YAML or JSON file that must fit `schema`. Its faults are thrown together, each with its position. */
export async function loadYamlFile(path: string, schema: Schema): Promise<unknown> {
  return loadYaml(readSource(path).text, path, schema);
}

export async function loadYaml(text: string, path: string, schema: Schema): Promise<unknown> {
  const source = { path, text };
  const faults: Fault[] = [];
  const parsed = parseYaml(source, (place, message) => faults.push({ place, message }));
  const value = withStrings(parsed ?? (schema.type === "array" ? [] : {}), schema);
  if (parsed !== undefined) {
    const validate = await compileSchema(schema);
    for (const fault of validate(value)) faults.push({ place: placeOf({ source }, fault), message: fault.message });
  }
  if (faults.length > 0) throw new InvalidError("invalid_input", faults);
  return value;
}

import type { Context } from "hono";
import type { FromSchema, JSONSchema } from "json-schema-to-ts";
import { invalidInput, messageOf } from "../../engine/errors.ts";
import type { Schema } from "../../engine/json.ts";
import { compileSchema, describeFaults } from "../../engine/schema/validate.ts";
import { suggest } from "../../engine/text.ts";

export const TEXT = { type: "string" } as const;

/** An object with these keys and no others. */
export function bodySchema<const Properties extends Record<string, JSONSchema>, const Key extends string = never>(
  properties: Properties,
  required: readonly Key[] = [],
) {
  return { type: "object", additionalProperties: false, properties, required } as const;
}

/** The request's JSON, which fits the schema. No body counts as `{}`. */
export function readBody<const Shape extends JSONSchema, Body = FromSchema<Shape>>(
  context: Context,
  schema: Shape,
): Promise<NoInfer<Body>>;
export async function readBody(context: Context, schema: unknown): Promise<unknown> {
  const body = parse((await context.req.text()) || "{}");
  const faults = (await compileSchema(schema as Schema))(body);
  if (faults.length > 0) throw invalidInput(describeFaults(faults, "body"));
  return body;
}

/** A query parameter that counts from 1. */
export function readCount(context: Context, name: string): number | undefined {
  const text = context.req.query(name);
  if (text === undefined) return undefined;
  if (!/^[1-9]\d*$/.test(text)) throw invalidInput(`"${name}" must be a whole number, 1 or more.`);
  return Number(text);
}

/** A query parameter that lists some of `known`, with commas. Empty, it counts as left out. */
export function readChoices(context: Context, name: string, known: readonly string[]): string | undefined {
  const text = context.req.query(name) || undefined;
  const unknown = text?.split(",").find((choice) => !known.includes(choice));
  if (unknown !== undefined) throw invalidInput(`Unknown ${name} "${unknown}". ${suggest(unknown, known)}`);
  return text;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (thrown) {
    throw invalidInput(`The body is not JSON: ${messageOf(thrown)}`);
  }
}

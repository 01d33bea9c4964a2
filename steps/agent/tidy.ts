import { type Fields, isMap, mapValues, type Schema } from "../../engine/json.ts";
import { resolveRef } from "../../tools/agents/schema-ref.ts";

/** Each of these can declare further properties. */
const OPENERS = ["patternProperties", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "if", "$ref", "dependencies"];

/** The answer without the faults that are not worth a turn: undeclared fields, and null for a field left out. */
export function tidy(answer: unknown, root: Schema): unknown {
  return dropUndeclared(dropNulls(answer, [root], root), root);
}

/** The schema of a step's `data`, as it stands within the step's output. Its objects are closed, as `tidy` leaves them. */
export function dataSchema({ $schema, $id, ...schema }: Schema): Schema {
  const rebase = (key: string, value: unknown) =>
    key === "$ref" && typeof value === "string" ? value.replace(/^#(?=\/|$)/, "#/properties/data") : value;
  return JSON.parse(JSON.stringify(close(schema), rebase));
}

function close(schema: unknown): unknown {
  if (!isMap(schema)) return schema;
  return {
    ...schema,
    ...(isMap(schema.properties) && { properties: mapValues(schema.properties, close) }),
    ...(isMap(schema.items) && { items: close(schema.items) }),
    ...(isImplicitlyClosed(schema) && { additionalProperties: false }),
  };
}

function isImplicitlyClosed(schema: Fields): boolean {
  const { properties, required } = schema;
  if (!isMap(properties) || ["additionalProperties", ...OPENERS].some((keyword) => keyword in schema)) return false;
  return !Array.isArray(required) || required.every((name) => Object.hasOwn(properties, name));
}

function dropUndeclared(value: unknown, schema: unknown): unknown {
  if (!isMap(schema)) return value;
  if (Array.isArray(value)) return value.map((item) => dropUndeclared(item, schema.items));
  if (!isMap(value) || !isMap(schema.properties)) return value;
  const { properties } = schema;
  const fields = Object.entries(value);
  const declared = fields.filter(([name]) => Object.hasOwn(properties, name));
  const kept = isImplicitlyClosed(schema) ? declared : fields;
  return Object.fromEntries(kept.map(([name, field]) => [name, dropUndeclared(field, properties[name])]));
}

function dropNulls(value: unknown, schemas: unknown[], root: Schema): unknown {
  const shapes = alternatives(schemas, root);
  if (Array.isArray(value)) {
    const items = shapes.map((shape) => shape.items);
    return value.map((item) => dropNulls(item, items, root));
  }
  if (!isMap(value)) return value;
  const fields = Object.entries(value).flatMap(([name, field]) => {
    const declared = shapes.flatMap(({ properties, additionalProperties }) => {
      return (properties as Fields | undefined)?.[name] ?? (isMap(additionalProperties) ? additionalProperties : []);
    });
    const forms = alternatives(declared, root);
    const isLeftOut = field === null && forms.length > 0 && !forms.some(allowsNull);
    return isLeftOut ? [] : [[name, dropNulls(field, declared, root)]];
  });
  return Object.fromEntries(fields);
}

/** These schemas, and every one that they refer to or branch into. */
function alternatives(schemas: unknown[], root: Schema): Fields[] {
  const found = new Set(schemas.filter(isMap));
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    const inner = [typeof $ref === "string" && resolveRef($ref, root), anyOf, oneOf, allOf].flat();
    for (const schema of inner.filter(isMap)) found.add(schema);
  }
  return [...found];
}

function allowsNull(schema: Fields): boolean {
  if ("const" in schema) return schema.const === null;
  if (Array.isArray(schema.enum)) return schema.enum.includes(null);
  if (schema.type) return [schema.type].flat().includes("null");
  return !["$ref", "anyOf", "oneOf", "allOf", "properties", "items"].some((keyword) => keyword in schema);
}

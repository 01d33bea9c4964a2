export type Fields = Record<string, unknown>;

/** A JSON Schema. */
export type Schema = { readonly [keyword: string]: unknown };

/** Keys and indexes that lead into a JSON value. */
export type Pointer = readonly (string | number)[];

export function isMap(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function mapValues<From, To>(
  map: Record<string, From>,
  to: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, to(value, key)]));
}

/** A copy that holds only what JSON can. */
export function toJson<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value) ?? "null");
}

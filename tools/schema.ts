// Shorthand for the JSON Schemas of steps, from which their types are inferred.

export const text = (description: string) => ({ type: "string", description }) as const;
export const optionalText = (description: string) => ({ type: ["string", "null"], description }) as const;
export const whole = (description: string) => ({ type: "integer", description }) as const;
export const flag = (description: string) => ({ type: "boolean", description }) as const;
export const optionalWhole = (description: string) => ({ type: ["integer", "null"], description }) as const;
export const texts = (description: string) => listOf(description, { type: "string" });

export function choice<const Values extends readonly string[]>(description: string, values: Values) {
  return { type: "string", enum: values, description } as const;
}

export function listOf<const Element>(description: string, items: Element) {
  return { type: "array", items, description } as const;
}

/** An object that has these properties and no others. All are required, except those named as optional. */
export function closed<const Properties extends object, const Optional extends keyof Properties = never>(
  properties: Properties,
  optional: Optional[] = [],
) {
  const required = Object.keys(properties).filter((name) => !optional.includes(name as Optional));
  type Required = Exclude<keyof Properties, NoInfer<Optional>> & string;
  return { type: "object", additionalProperties: false, required: required as Required[], properties } as const;
}

export function described<const Described extends object>(description: string, schema: Described) {
  return { ...schema, description };
}

export function withDefault<const Described extends object, const Value>(schema: Described, value: Value) {
  return { ...schema, default: value };
}

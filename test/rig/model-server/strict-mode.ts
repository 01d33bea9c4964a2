// The rules of OpenAI's strict structured outputs. codex passes a schema on unread, so only the server can refuse one.
const KEYWORDS = new Set(
  `type description title enum const anyOf $ref $defs definitions properties required additionalProperties items
  minItems maxItems pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf`.split(/\s+/),
);
const FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const MAX_DEPTH = 10;

/** Why strict mode refuses this schema, or undefined. */
export function strictModeFault(schema) {
  if (schema.type !== "object" || schema.anyOf) return "the root must be an object";
  return faultsOf(schema, "#", 0, schema).next().value;
}

function* faultsOf(schema, path, depth, root) {
  for (const keyword of Object.keys(schema)) if (!KEYWORDS.has(keyword)) yield `${path}: ${keyword} is not permitted`;
  if (schema.$ref && Object.keys(schema).length > 1) yield `${path}: $ref cannot have other keywords`;
  if (schema.$ref && !target(schema.$ref, root)) yield `${path}: $ref must name the root or one of its definitions`;
  if (!schema.type && !schema.anyOf && !schema.$ref) yield `${path}: a schema must have a type`;
  if (schema.format && !FORMATS.includes(schema.format)) yield `${path}: ${schema.format} is not a valid format`;

  const types = [schema.type].flat();
  const names = Object.keys(schema.properties ?? {});
  if (types.includes("array") && !schema.items) yield `${path}: an array must have items`;
  if (types.includes("object")) {
    if (depth >= MAX_DEPTH) yield `${path}: objects nest more than ${MAX_DEPTH} deep`;
    if (!schema.properties) yield `${path}: an object must have properties`;
    if (schema.additionalProperties !== false) yield `${path}: additionalProperties must be false`;
    if (String(schema.required?.toSorted()) !== String(names.toSorted())) yield `${path}: all properties are required`;
  }

  for (const name of names) yield* faultsOf(schema.properties[name], `${path}/${name}`, depth + 1, root);
  if (schema.items) yield* faultsOf(schema.items, `${path}/items`, depth, root);
  for (const [name, inner] of Object.entries({ ...schema.anyOf, ...schema.$defs, ...schema.definitions })) {
    yield* faultsOf(inner, `${path}/${name}`, depth, root);
  }
}

/** A model in strict mode cannot leave a property out, so it writes null. */
export function fillNulls(value, schema, root = schema) {
  if (!schema || typeof value !== "object" || value === null) return value;
  if (schema.$ref) return fillNulls(value, target(schema.$ref, root), root);
  if (schema.anyOf) {
    const fits = ({ properties }) => properties && Object.keys(value).every((name) => name in properties);
    return fillNulls(value, schema.anyOf.find(fits) ?? schema.anyOf[0], root);
  }
  if (Array.isArray(value)) return value.map((item) => fillNulls(item, schema.items, root));
  const declared = Object.entries(schema.properties ?? {});
  return {
    ...value,
    ...Object.fromEntries(declared.map(([name, of]) => [name, fillNulls(value[name] ?? null, of, root)])),
  };
}

function target(ref, root) {
  const [, section, name] = ref.match(/^#\/(\$defs|definitions)\/([^/]+)$/) ?? [];
  return ref === "#" ? root : root[section]?.[name];
}

import type { Fields, Schema } from "../../engine/json.ts";

/** What a `$ref` such as `#/$defs/finding` names within `root`. Undefined for any other kind of reference. */
export function resolveRef(ref: string, root: Schema): unknown {
  const [start, ...keys] = ref.split("/");
  if (start !== "#") return undefined;
  return keys
    .map((key) => decodeURIComponent(key).replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<unknown>((schema, key) => (schema as Fields | undefined)?.[key], root);
}

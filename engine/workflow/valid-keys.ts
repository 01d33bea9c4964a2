import { below, type Place, type Report } from "../diagnostics.ts";
import type { Fields } from "../json.ts";
import { withStrings } from "../yaml/as-typed.ts";
import { reportFaults, type Shape } from "./settings.ts";

/**
 * Reports a map's schema faults and leaves out the keys that have them, so that the rest can still be checked.
 * Under the `rendered` keys, a template may stand for a value of any type.
 */
export function validKeys<Written>(
  map: Fields,
  place: Place,
  shape: Shape,
  report: Report,
  rendered: readonly string[],
): Partial<Written> {
  const written = withStrings(map, shape.schema);
  const faults = shape.validate(written);
  if (faults.length === 0) return written as Partial<Written>;

  const invalid = new Set(reportFaults(map, place, shape, report).map(({ pointer }) => pointer[0]));
  for (const { pointer, message } of faults) {
    const [key] = pointer;
    if (invalid.has(key) || (rendered.includes(String(key)) && pointer[1] !== "as")) continue;
    report(below(place, ...pointer), `${message} It cannot be a template.`);
    invalid.add(key);
  }
  for (const key of invalid) delete written[String(key)];
  return written as Partial<Written>;
}

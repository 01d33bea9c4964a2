import { messageOf } from "../../../engine/errors.ts";
import { type Fields, isMap, type Schema } from "../../../engine/json.ts";

type Kind = "choice" | "number" | "text" | "lines" | "json";

interface FieldProps {
  name: string;
  schema: Schema;
  isRequired: boolean;
  preset: unknown;
}

const HINTS: Partial<Record<Kind, string>> = { lines: "One on each line.", json: "As JSON." };

/** A field left empty is not sent, so the workflow's default applies. */
export function InputField({ name, schema, isRequired, preset }: FieldProps) {
  const kind = kindOf(schema);
  const id = `input-${name}`;
  const common = { id, name, required: isRequired, "aria-describedby": `${id}-help` };
  const typed = { ...common, defaultValue: toText(preset, kind), placeholder: toText(schema.default, kind) };
  return (
    <div class="field">
      <label for={id}>
        {name} {isRequired && <small>required</small>}
      </label>
      {kind === "choice" ? (
        <select {...common}>
          <option value="">{"default" in schema ? `${toText(schema.default, "text")} (default)` : "Not set"}</option>
          {choicesOf(schema).map((choice) => (
            <option key={choice} value={JSON.stringify(choice)} selected={choice === preset || undefined}>
              {toText(choice, "text")}
            </option>
          ))}
        </select>
      ) : kind === "number" ? (
        <input {...typed} type="number" step="any" />
      ) : (
        <textarea {...typed} rows={kind === "text" ? 1 : 2} spellcheck={false} />
      )}
      <small id={`${id}-help`}>{[schema.description, HINTS[kind]].filter(Boolean).join(" ")}</small>
    </div>
  );
}

export function readInputs(form: FormData, properties: Record<string, Schema>): Fields {
  const entries = Object.entries(properties).flatMap(([name, schema]) => {
    const text = String(form.get(name) ?? "").replaceAll("\r\n", "\n");
    try {
      return text.trim() ? [[name, fromText(text, kindOf(schema))]] : [];
    } catch (thrown) {
      throw new Error(`The input "${name}" takes JSON, such as {"key": "value"}: ${messageOf(thrown)}`);
    }
  });
  return Object.fromEntries(entries);
}

function kindOf(schema: Schema): Kind {
  const types = [schema.type].flat();
  if (choicesOf(schema).length > 0) return "choice";
  if (types.includes("string")) return "text";
  if (types.includes("number") || types.includes("integer")) return "number";
  const holdsTexts = !isMap(schema.items) || [schema.items.type ?? "string"].flat().includes("string");
  return types.includes("array") && holdsTexts ? "lines" : "json";
}

function choicesOf(schema: Schema): unknown[] {
  if (Array.isArray(schema.enum)) return schema.enum;
  return schema.type === "boolean" ? [true, false] : [];
}

function toText(value: unknown, kind: Kind): string {
  if (value === undefined || value === null) return "";
  if (kind === "lines" && Array.isArray(value)) return value.join("\n");
  return typeof value === "string" && kind !== "json" ? value : JSON.stringify(value);
}

function fromText(text: string, kind: Kind): unknown {
  if (kind === "text") return text.trim();
  if (kind === "number") return Number(text);
  return kind === "lines" ? text.split("\n").flatMap((line) => line.trim() || []) : JSON.parse(text);
}

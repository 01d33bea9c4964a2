import type { Fields } from "../../../engine/json.ts";

/** Names and values. Text is shown as it is, and anything else as JSON. */
export function FieldList({ fields }: { fields: Fields }) {
  return (
    <dl class="facts">
      {Object.entries(fields).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <pre>{typeof value === "string" ? value : JSON.stringify(value, null, 2)}</pre>
          </dd>
        </div>
      ))}
    </dl>
  );
}

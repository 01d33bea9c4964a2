import { Download } from "lucide-preact";
import type { Fields } from "../../../engine/json.ts";
import type { RunDetail } from "../../read/run-detail.ts";
import { download } from "../data/api.ts";
import { useAction } from "../data/hooks.ts";
import { FieldList } from "../parts/fields.tsx";
import { Problem } from "../parts/notices.tsx";

export function Result({ run }: { run: RunDetail }) {
  const { error, perform } = useAction();
  const hasEnded = run.status !== "running" && run.status !== "interrupted";
  const files = hasEnded ? ["result.json", ...run.reports.map((name) => `reports/${name}`)] : [];
  return (
    <div class="sheet">
      <div class="inline">
        {[...files, "journal.jsonl"].map((file) => (
          <button key={file} type="button" onClick={() => perform(() => download(run.run, file))}>
            <Download size={14} /> {file.replace("reports/", "")}
          </button>
        ))}
      </div>
      <Problem title="It could not be saved" error={error} />
      <Part title="Inputs" fields={run.inputs} otherwise="None were given." />
      <Part title="Outputs" fields={run.outputs} otherwise={hasEnded ? "It has none." : "They come when it ends."} />
      <h2>Folders</h2>
      <FieldList fields={{ "started in": run.cwd, record: run.dir }} />
    </div>
  );
}

function Part({ title, fields, otherwise }: { title: string; fields: Fields; otherwise: string }) {
  return (
    <>
      <h2>{title}</h2>
      {Object.keys(fields).length > 0 ? <FieldList fields={fields} /> : <small>{otherwise}</small>}
    </>
  );
}

import { useState } from "preact/hooks";
import type { AgentStatus, AvailableModel } from "../../../library/agents/index.ts";
import type { Backends } from "../../api/agents.ts";
import { api, post } from "../data/api.ts";
import { useAction, useResource } from "../data/hooks.ts";
import { Select } from "../parts/controls.tsx";
import { Problem } from "../parts/notices.tsx";

/** An agent's backend, model and effort. A change is written to its config, and holds from its next message. */
export function Settings({ agent: { name, backend, model, effort } }: { agent: AgentStatus }) {
  const { backends = [], efforts = [] } = useResource<Backends>("/backends").data ?? {};
  // Listing models starts the backend's program, so it waits until someone reaches for them.
  const [wantsModels, setWantsModels] = useState(false);
  const models = useResource<AvailableModel[] | null>(wantsModels ? api`/backends/${backend}/models` : null).data ?? [];
  const { isBusy, error, perform } = useAction();
  const change = (setting: string) => (value: string) =>
    perform(() => post(api`/agents/${name}/${setting}`, { [setting]: value || null }));

  const modelNames = models.map((each) => each.name);
  const modelEfforts = models.find((each) => each.name === model)?.efforts ?? efforts;
  const reach = () => setWantsModels(true);
  return (
    <>
      <fieldset class="inline" aria-label="Settings" aria-busy={isBusy} onPointerEnter={reach} onFocusIn={reach}>
        <Select
          label="Backend"
          value={backend}
          options={backends.map((each) => [each.name, each.installed ? each.name : `${each.name} (not installed)`])}
          onChange={change("backend")}
        />
        <Select
          label="Model"
          value={model ?? ""}
          options={choices("model", modelNames, model)}
          onChange={change("model")}
        />
        <Select
          label="Effort"
          value={effort ?? ""}
          options={choices("effort", modelEfforts, effort)}
          onChange={change("effort")}
        />
      </fieldset>
      <Problem title="It was not changed" error={error} />
    </>
  );
}

/** The current value is among them even where the backend does not list it. */
function choices(setting: string, listed: string[], current: string | null) {
  return [["", `Default ${setting}`] as const, ...new Set(current ? [...listed, current] : listed)];
}

import { ArrowUp, Square } from "lucide-preact";
import { useState } from "preact/hooks";
import type { AgentStatus, AvailableModel } from "../../../library/agents/index.ts";
import { api, get, post } from "../data/api.ts";
import { useAction, useStored } from "../data/hooks.ts";
import { Problem } from "../parts/notices.tsx";

interface ComposerProps {
  agent: AgentStatus;
  onClear(): void;
  onDone(): void;
}

const COMMAND = /^\/(new|clear|model)(?:\s+(\S+))?$/;
const HELP = "/new starts a fresh conversation · /clear empties this view · /model lists or sets the model";

export function Composer({ agent, onClear, onDone }: ComposerProps) {
  const { name, backend, run, closed_threads, workspace } = agent;
  // A draft outlives a look at another agent, and a reload.
  const [draft, setDraft] = useStored(`flow.draft ${workspace} ${name}`);
  const [hint, setHint] = useState("");
  const { isBusy, error, perform } = useAction();
  const isClosed = closed_threads.some((thread) => thread.with === null);

  /** Any other text that starts with a slash, such as a path, is a message. */
  async function obey(text: string): Promise<unknown> {
    const [, command, value] = COMMAND.exec(text) ?? [];
    if (!command) return post("/send", { agent: name, text, action: isClosed ? "reopen" : undefined });
    if (command === "clear") return onClear();
    if (command === "new") return post(api`/agents/${name}/reset`);
    if (value) return post(api`/agents/${name}/model`, { model: value === "default" ? null : value });
    const models = await get<AvailableModel[] | null>(api`/backends/${backend}/models`);
    const names = models?.map((model) => model.name).join(", ");
    return setHint(names ? `${backend} has: ${names}` : `${backend} lists no models. /model NAME sets one.`);
  }

  function submit(event: Event): void {
    event.preventDefault();
    const text = draft.trim();
    if (!text || isBusy) return;
    setHint("");
    setDraft("");
    perform(() =>
      obey(text).then(onDone, (refusal) => {
        setDraft((typedSince) => `${text}\n${typedSince}`.trim());
        throw refusal;
      }),
    );
  }

  return (
    <form class="composer" onSubmit={submit}>
      <Problem title="That did not work" error={error} />
      <div>
        <textarea
          aria-label={`Message to ${name}`}
          placeholder={isClosed ? "This thread is closed. A message reopens it." : `Message ${name}`}
          data-key="/"
          rows={1}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event)}
        />
        {run && (
          <button type="button" onClick={() => perform(() => post("/terminate", { agent: name }))}>
            <Square size={13} /> Stop
          </button>
        )}
        <button type="submit" class="primary" aria-label="Send" disabled={isBusy}>
          <ArrowUp size={16} />
        </button>
      </div>
      <small role="status">{hint || HELP}</small>
    </form>
  );
}

import { MessageSquare } from "lucide-preact";
import { useState } from "preact/hooks";
import type { AgentStatus, HistoryEntry } from "../../../library/agents/index.ts";
import { agentFacts, TONES } from "../../format/index.ts";
import { api } from "../data/api.ts";
import { useNow, useResource, useStored } from "../data/hooks.ts";
import { useFollowEnd } from "../parts/follow-end.ts";
import { Empty, Notice, Problem } from "../parts/notices.tsx";
import { Badge } from "../parts/status.tsx";
import { Composer } from "./composer.tsx";
import { Settings } from "./settings.tsx";
import { Turn } from "./turn.tsx";

const PAGE_SIZE = 50;
/** A change of state brings the history at once. This is for what changes none, such as a reset in a terminal. */
const POLL_MS = 3000;

export function Chat({ agent }: { agent: AgentStatus }) {
  const { name, state, run, queued, error, workspace } = agent;
  const now = useNow(POLL_MS);
  const [limit, setLimit] = useState(PAGE_SIZE);
  const [actions, setActions] = useState(0);
  const history = useResource<HistoryEntry[]>(
    api`/agents/${name}/history?limit=${limit}`,
    `${state} ${run} ${queued} ${actions} ${Math.floor(now / POLL_MS)}`,
  );
  const [cleared, setCleared] = useStored(`flow.cleared ${workspace} ${name}`);
  const entries = history.data ?? [];
  const shown = entries.filter(({ time }) => time > Number(cleared));
  const following = useFollowEnd<HTMLDivElement>();

  return (
    <>
      <header class="heading ruled">
        <div>
          <h1>
            {name} <Badge tone={TONES[state]}>{state}</Badge>
          </h1>
          <small title={workspace}>{agentFacts(agent)}</small>
        </div>
        <Settings agent={agent} />
      </header>
      <div class="conversation" {...following}>
        <div role="log" aria-label={`Conversation with ${name}`}>
          {shown.length < entries.length ? (
            <button type="button" class="quiet" onClick={() => setCleared("")}>
              Show what was cleared. {name} still remembers it.
            </button>
          ) : (
            entries.length === limit && (
              <button type="button" class="quiet" onClick={() => setLimit(limit + PAGE_SIZE)}>
                Show earlier messages
              </button>
            )
          )}
          {history.data?.length === 0 && (
            <Empty icon={MessageSquare} title={`Nothing has been said to ${name} yet`}>
              {agent.instructions && <p>Its instructions: {agent.instructions}</p>}
            </Empty>
          )}
          {shown.map((entry) =>
            entry.type === "turn" ? (
              <Turn key={entry.id} agent={name} turn={entry} />
            ) : (
              <small key={entry.id} class="divider">
                New conversation on {entry.backend}
              </small>
            ),
          )}
          <Problem title="The conversation cannot be read" error={history.error} />
          {state === "offline" && <Notice title={`${name} cannot take a message`}>{error?.message}</Notice>}
        </div>
      </div>
      <Composer
        agent={agent}
        onClear={() => setCleared(`${entries.at(-1)?.time ?? ""}`)}
        onDone={() => setActions((count) => count + 1)}
      />
    </>
  );
}

import { Bot } from "lucide-preact";
import { agentModel, agentNote, ago, TONES } from "../../format/index.ts";
import { useNow } from "../data/hooks.ts";
import { useLive } from "../data/live.ts";
import { link } from "../data/route.ts";
import { Empty, Notice } from "../parts/notices.tsx";
import { SidebarRow, Split } from "../parts/split.tsx";
import { Chat } from "./chat.tsx";

export function AgentsPage({ route: [chosen] }: { route: string[] }) {
  const { agents, agents_error } = useLive();
  const now = useNow();
  const current = chosen ? agents.find(({ name }) => name === chosen) : agents[0];
  if (agents_error) {
    return (
      <div class="sheet">
        <Notice title="The agents cannot be listed">
          <pre>{agents_error}</pre>
        </Notice>
      </div>
    );
  }
  if (agents.length === 0) {
    return (
      <Empty icon={Bot} title="No named agents yet">
        <p>A named agent keeps its conversation and its workspace. Add one, and it shows here to chat with.</p>
        <code>flow agents add NAME --model claude</code>
      </Empty>
    );
  }

  const list = (
    <ul>
      {agents.map((agent) => (
        <SidebarRow
          key={agent.name}
          href={link("agents", agent.name)}
          isCurrent={agent === current}
          icon={<span class="dot" data-tone={TONES[agent.state]} role="img" aria-label={agent.state} />}
          name={agent.name}
          title={agentModel(agent)}
          aside={ago(agent.last_activity, now)}
          note={[agent.state, agentNote(agent)].filter(Boolean).join(" · ")}
        />
      ))}
    </ul>
  );
  return (
    <Split section="agents" label="Agents" sidebar={list} showsDetail={chosen !== undefined}>
      {current ? (
        <Chat key={current.name} agent={current} />
      ) : (
        <Empty icon={Bot} title={`There is no agent "${chosen}"`} />
      )}
    </Split>
  );
}

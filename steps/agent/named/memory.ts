import { digest } from "../../../engine/hash.ts";
import { addUsage } from "../../../engine/record/usage.ts";
import { oneLine } from "../../../engine/text.ts";
import type { AgentEvent } from "../../../tools/agents/backend.ts";
import { describeCall } from "../../../tools/agents/describe-call.ts";
import type { NamedAgent } from "../../../tools/agents/named/roster.ts";
import { type AgentState, type Conversation, readState, saveState } from "../../../tools/agents/named/state.ts";
import type { Outcome } from "./outcome.ts";

/** Keeps a named agent's state up to date through one turn, so that a crash loses no conversation. */
export class Memory {
  /** As it was before this turn. */
  readonly conversation: Conversation | undefined;
  /** The backend's id of the conversation, once it has given one. */
  session: string | undefined;
  readonly #state: AgentState;

  constructor(
    private readonly agent: NamedAgent,
    private readonly backend: string,
    private readonly briefing: string,
  ) {
    this.#state = readState(agent.dir);
    this.conversation = this.#state.conversations[backend];
  }

  get isBriefingNew(): boolean {
    return this.conversation !== undefined && this.conversation.briefing !== digest(this.briefing);
  }

  begin(): void {
    this.#save({ activity: { kind: "thinking" }, error: null });
  }

  note(event: AgentEvent): void {
    switch (event.type) {
      case "session":
        this.session = event.id;
        break;
      case "thinking":
      case "responding":
        if (event.text) this.#keepConversation();
        this.#save({ activity: { kind: event.type } });
        break;
      case "tool_call": {
        const text = oneLine(describeCall(event, this.agent.workspace), 200);
        this.#keepConversation();
        this.#save({ activity: { kind: "tool_call", tool: event.tool, text } });
        break;
      }
      case "usage":
        if (event.usage.input_tokens > 0) this.#keepConversation();
        break;
      case "context":
        this.#keepConversation({ context: event.context });
        break;
      case "rate_limit": {
        const others = this.#state.rate_limits[this.backend]?.filter(({ window }) => window !== event.limit.window);
        this.#state.rate_limits[this.backend] = [...(others ?? []), event.limit];
      }
    }
  }

  finish({ error, usage }: Outcome): void {
    // Being stopped is no fault of the agent's.
    const wasStopped = error?.code === "stopped" || error?.code === "cancelled";
    const total = usage ? addUsage(this.#state.usage, usage) : this.#state.usage;
    this.#save({ activity: null, error: wasStopped ? null : error, usage: total });
  }

  /** Only once the model has been reached: until then, the backend may have stored nothing to continue. */
  #keepConversation(news?: Partial<Conversation>): void {
    const { session, backend } = this;
    if (!session) return;
    const { conversations } = this.#state;
    const current = { session, workspace: this.agent.workspace, briefing: digest(this.briefing) };
    conversations[backend] = { context: null, ...conversations[backend], ...current, ...news };
  }

  #save(changes: Partial<AgentState>): void {
    saveState(this.agent.dir, Object.assign(this.#state, changes, { last_activity: Date.now() }));
  }
}

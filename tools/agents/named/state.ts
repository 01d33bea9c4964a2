import { join } from "node:path";
import type { Failure } from "../../../engine/errors.ts";
import { NO_USAGE, type Usage } from "../../../engine/record/usage.ts";
import type { ContextUse, RateLimit } from "../backend.ts";
import { readStored, store } from "./stored.ts";

/** What a named agent carries from turn to turn. Only the turn at the head of its queue writes it. */
export interface AgentState {
  /** By backend. */
  conversations: Record<string, Conversation>;
  /** By backend. */
  rate_limits: Record<string, RateLimit[]>;
  /** Of all its turns. */
  usage: Usage;
  /** Null between turns, unless the last one's process died. */
  activity: { kind: "thinking" | "responding" | "tool_call"; tool?: string; text?: string } | null;
  /** How its last turn failed. */
  error: Failure | null;
  last_activity: number | null;
}

export interface Conversation {
  /** The backend's own id. */
  session: string;
  workspace: string;
  /** A digest of the briefing that it was last given. */
  briefing: string;
  context: ContextUse | null;
}

export function readState(agentDir: string): AgentState {
  return readStored(join(agentDir, "state.json")) ?? freshState();
}

export function freshState(): AgentState {
  return { conversations: {}, rate_limits: {}, usage: NO_USAGE, activity: null, error: null, last_activity: null };
}

export function saveState(agentDir: string, state: AgentState): void {
  store(join(agentDir, "state.json"), state);
}

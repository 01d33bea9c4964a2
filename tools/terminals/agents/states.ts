import type { Host } from "../backend.ts";
import { Job } from "../jobs/job.ts";
import { validName } from "../name.ts";
import { Agent } from "./agent.ts";
import { isDialog } from "./screen.ts";

export const AGENT_STATES = ["idle", "busy", "dialog", "absent"] as const;
export type AgentState = (typeof AGENT_STATES)[number];

/** What the agent that flow started in each of these sessions is doing. For most, this only reads a few files. */
export async function agentStates(host: Host, sessions: string[]): Promise<Record<string, AgentState>> {
  return Object.fromEntries(await Promise.all(sessions.map(async (name) => [name, await stateOf(host, name)])));
}

async function stateOf(host: Host, session: string): Promise<AgentState> {
  const job = Job.running(validName(session)).find(({ record }) => record.agent);
  if (!job) return "absent";
  const agent = new Agent(host, job);
  const { turns, isAsking } = await agent.progress();
  if (isAsking) return "dialog";
  if (turns.at(-1)?.ending) return "idle";
  const screen = isAsking === undefined && (await agent.terminal.screen());
  return screen && isDialog(screen) ? "dialog" : "busy";
}

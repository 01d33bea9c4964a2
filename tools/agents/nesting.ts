import { FlowError } from "../../engine/errors.ts";

// flow starts agents, and agents call flow.

const MAX_DEPTH = 4;

/** What an agent gives its own tools. When flow is one of those tools, they would tie the new agent to that one. */
export const PARENT_AGENT_VARIABLES = [
  ...["CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CODEX_THREAD_ID", "CODEX_SESSION_ID"],
  ...["ENTRYPOINT", "SESSION_ID", "SESSION_ATTENDED", "CHILD_SESSION", "CHILD_NOTES_DIR"].map(ofClaudeCode),
  ...["MESSAGING_SOCKET", "MESSAGING_TOKEN"].map(ofClaudeCode),
];

type Environment = Record<string, string | undefined>;

/** The changes to flow's environment for an agent that it starts. */
export function nestedEnvironment(env: Environment): Environment {
  return {
    ...Object.fromEntries(PARENT_AGENT_VARIABLES.map((name) => [name, undefined])),
    FLOW_DEPTH: String(depthOf(env) + 1),
  };
}

export function refuseIfTooDeep(env: Environment): void {
  if (depthOf(env) < MAX_DEPTH) return;
  const message = `flow and agents have called each other ${MAX_DEPTH} deep, which is the limit. Do this work without flow.`;
  throw new FlowError("too_deep", message, { permanent: true });
}

/** How many agents that flow started are above this process. */
function depthOf(env: Environment): number {
  return Number(env.FLOW_DEPTH) || 0;
}

function ofClaudeCode(name: string): string {
  return `CLAUDE_CODE_${name}`;
}

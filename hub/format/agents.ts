import { describeUsage, dotted } from "../../engine/record/describe.ts";
import type { AgentStatus } from "../../library/agents/index.ts";

export function agentModel({ backend, model, effort }: AgentStatus): string {
  return `${backend}${model ? `/${model}` : ""}${effort ? `:${effort}` : ""}`;
}

/** What it is doing, or why it cannot. */
export function agentNote({ activity, error, queued }: AgentStatus): string {
  return dotted(queued && `${queued} queued`, activity ?? error?.message);
}

export function agentFacts(agent: AgentStatus): string {
  const { access, context, usage } = agent;
  return dotted(`${access} access`, context && `context ${contextUse(agent)}`, describeUsage(usage), rateLimits(agent));
}

export function contextUse({ context }: AgentStatus): string {
  if (!context) return "";
  const { tokens, window } = context;
  return window ? `${Math.ceil((100 * tokens) / window)}%` : `${Math.ceil(tokens / 1000)}k`;
}

export function rateLimits({ rate_limits }: AgentStatus): string {
  return dotted(
    ...rate_limits.map(
      ({ window, status, used_percent: used }) =>
        `${window ?? "usage"} limit ${used === null ? status : `${Math.round(used)}% used`}`,
    ),
  );
}

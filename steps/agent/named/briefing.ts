import { entryIds, readEntry } from "../../../tools/agents/named/history.ts";
import { findAgent, type Home, type NamedAgent } from "../../../tools/agents/named/roster.ts";

/** How much of the conversation a backend without sessions is given, in characters. */
const MAX_RECALL = 100_000;

/** What a named agent is always told: who it is, its instructions, and how to reach the others. */
export function briefingOf(agent: NamedAgent, home: Home): string {
  const { name, workspace, access, instructions } = agent;
  const others = Object.keys(home.config.agents).flatMap((other) => (other === name ? [] : findAgent(other, home)));
  const place = workspace === home.projectDir ? "" : ` Your own working folder is ${workspace}.`;
  return [
    `You are ${name}, a named agent of the project in ${home.projectDir}.${place} ` +
      "Your last message in a turn is your reply to whoever wrote to you.",
    ...(access !== "read" && others.length > 0 ? [howToReach(others)] : []),
    ...(instructions ? [instructions] : []),
  ].join("\n\n");
}

function howToReach(others: NamedAgent[]): string {
  const list = others.map(({ name, access }) => (access === "read" ? `${name} (read-only)` : name)).join(", ");
  return `The project's other agents: ${list}. You reach them from your shell.
- \`flow send NAME 'text'\` queues a message and returns. Any answer comes to you later, as a new turn.
- \`flow send --wait NAME 'text'\` prints the reply. Use it for a read-only agent, which cannot write to you.
- A message from an agent starts with "Message from NAME". If it needs an answer, give that with \`flow send\`, unless the message says that its sender is waiting for your reply.
- Each message costs a turn, so send no thanks or acknowledgements. When a matter is settled, \`flow send --close-thread NAME\` ends it.`;
}

export function withSender(text: string, from: string | null, isWaiting = false): string {
  return from ? `Message from ${from}${isWaiting ? ", who is waiting for your reply" : ""}:\n\n${text}` : text;
}

/** claude and codex keep the system prompt that a conversation began with, so a change has to be said. */
export function withNewBriefing(prompt: string, briefing: string): string {
  return `Your standing instructions have changed. They are now:\n\n${briefing}\n\nThe next message:\n\n${prompt}`;
}

/** For a backend without sessions: the latest exchanges with it, from the history. */
export function withRecall(prompt: string, agentDir: string, backend: string): string {
  let recalled = "";
  for (const id of entryIds(agentDir).reverse()) {
    const entry = readEntry(agentDir, id);
    if (entry?.backend !== backend) continue;
    if (entry.type === "reset") break;
    if (entry.reply === null) continue;
    const exchange = `<message>\n${withSender(entry.text, entry.from)}\n</message>\n<reply>\n${entry.reply}\n</reply>\n`;
    if (recalled.length + exchange.length > MAX_RECALL) break;
    recalled = exchange + recalled;
  }
  return recalled ? `The conversation so far:\n\n${recalled}\nThe next message:\n\n${prompt}` : prompt;
}

import { writeFileSync } from "node:fs";
import type { Host, Screen } from "../backend.ts";
import { problem } from "../ending.ts";
import type { Ticket } from "../jobs/ticket.ts";
import { poll } from "../poll.ts";
import type { Agent } from "./agent.ts";
import { draftOn, isDialog } from "./screen.ts";

const SETTLE_MS = 1000;
const PASTE_MS = 8000;
const SUBMIT_MS = 15_000;
/** Between two presses of Enter. */
const ENTER_MS = 1000;

/** Gives an idle agent its next prompt, and returns once the agent has taken it. */
export async function followUp(
  host: Host,
  agent: Agent,
  prompt: string,
  announce: (ticket: Ticket) => void,
): Promise<Ticket> {
  const { signal } = host;
  const { job, terminal } = agent;
  const ticket = { job, after: await requireIdle(host, agent) };
  await terminal.paste(toPaste(prompt, agent, ticket));
  if (!(await poll({ signal, everyMs: 100, forMs: PASTE_MS }, async () => (await hasDraft(agent)) || undefined))) {
    const message = `The task did not reach the input box of ${agent.title}, so flow did not press Enter.`;
    throw problem("undelivered", `${message} Look at the session, and try again.`, await terminal.screen());
  }

  // A program may ignore an Enter that closely follows a paste. Once the box is empty or gone, no more is pressed.
  announce(ticket);
  const accepted = { signal, everyMs: 100, forMs: ENTER_MS, watching: job.folder };
  const turn = await poll({ signal, everyMs: 0, forMs: SUBMIT_MS }, async () => {
    if (await hasDraft(agent)) await terminal.press("enter");
    return poll(accepted, () => agent.turnAfter(ticket.after));
  });
  if (turn) return ticket;
  const message = `${agent.title} has not taken the task. If it is still in the input box, submit or clear it.`;
  throw problem("undelivered", message, await terminal.screen());
}

/** Returns the key of its last turn. */
async function requireIdle({ signal }: Host, agent: Agent): Promise<number> {
  let refusal: Error | undefined;
  const last = await poll({ signal, everyMs: 200, forMs: SETTLE_MS }, async () => {
    const { turns, isAsking } = await agent.progress();
    const screen = await agent.terminal.screen();
    if (!screen || !agent.job.isRunning) throw await agent.gone();
    const turn = turns.at(-1);
    const obstacle = turn?.ending ? obstacleOn(screen) : "it is working on another task";
    if (isAsking || isDialog(screen)) refusal = agent.asking(screen, "this task was not sent");
    else if (!obstacle) return turn?.key;
    else {
      const advice = "Nothing was typed. Try again later, or use another session.";
      refusal = problem("occupied", `${agent.title} is occupied: ${obstacle}. ${advice}`, screen);
    }
    return undefined;
  });
  if (last === undefined) throw refusal;
  return last;
}

function obstacleOn(screen: Screen): string | undefined {
  const draft = draftOn(screen);
  if (draft === null) return "its input box is not on the screen";
  return draft ? "there is unsent text in its input box" : screen.blocked;
}

async function hasDraft(agent: Agent): Promise<boolean> {
  const screen = await agent.terminal.screen();
  if (!screen || !agent.job.isRunning) throw await agent.gone();
  return Boolean(draftOn(screen));
}

function toPaste(prompt: string, { job, terminal }: Agent, { after }: Ticket): string {
  // After `@name` or `$name`, Enter would pick a completion. After a backslash, it would start a new line.
  if (terminal.canPaste(prompt)) return /(\\|[@$][^\s@$]*)$/.test(prompt) ? `${prompt} ` : prompt;
  const file = job.path(`task-${after}.md`);
  writeFileSync(file, prompt);
  return `Your next task is written in the file ${file}. Read it, and carry it out.`;
}

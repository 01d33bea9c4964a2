import { writeFileSync } from "node:fs";
import type { Host, Screen } from "../backend.ts";
import { problem } from "../ending.ts";
import type { Ticket } from "../jobs/ticket.ts";
import type { Sending } from "../once.ts";
import { poll } from "../poll.ts";
import type { Agent } from "./agent.ts";
import { draftOn, isDialog } from "./screen.ts";

const SETTLE_MS = 1000;
const PASTE_MS = 8000;
const SUBMIT_MS = 15_000;
/** Between two presses of Enter. */
const ENTER_MS = 1000;
/** How both agents show a long paste. */
const FOLDED = /^\[Pasted [^\]]*\]$/;

/** Gives an idle agent its next prompt, and returns once the agent has taken it. */
export async function followUp(host: Host, agent: Agent, prompt: string, sending: Sending): Promise<Ticket> {
  const { signal } = host;
  const { job, terminal } = agent;
  const { earlier, announce } = sending;
  // An attempt that was stopped between the paste and Enter has left its text in the box.
  const isLeftOver = (draft: string, after: number): boolean =>
    earlier?.job.id === job.id &&
    earlier.after === after &&
    (FOLDED.test(draft) || squeeze(draft) === squeeze(toPaste(prompt, agent, after)));
  const { after, draft } = await requireIdle(host, agent, isLeftOver);
  announce({ job, after });
  if (!draft) await paste(host, agent, prompt, after);

  // A program may ignore an Enter that closely follows a paste. Once the box is empty or gone, no more is pressed.
  const accepted = { signal, everyMs: 100, forMs: ENTER_MS, watching: job.folder };
  const turn = await poll({ signal, everyMs: 0, forMs: SUBMIT_MS }, async () => {
    if (draftOn(await screenOf(agent))) await terminal.press("enter");
    return poll(accepted, () => agent.turnAfter(after));
  });
  if (turn) return { job, after };
  const message = `${agent.title} has not taken the task. If it is still in the input box, submit or clear it.`;
  throw problem("undelivered", message, await terminal.screen());
}

/** Whether the turn of a ticket has begun, and with this prompt rather than someone else's. */
export async function hasTaken(agent: Agent, prompt: string, { after }: Ticket): Promise<boolean> {
  const turn = await agent.turnAfter(after);
  if (!turn || after === 0 || turn.prompt === undefined) return turn !== undefined;
  return squeeze(turn.prompt).includes(squeeze(toPaste(prompt, agent, after)));
}

/** Returns the key of its last turn, and the text in its input box, which is none unless that is flow's own. */
async function requireIdle({ signal }: Host, agent: Agent, isOwn: (draft: string, after: number) => boolean) {
  let refusal: Error | undefined;
  const refuse = (obstacle: string, screen: Screen): undefined => {
    const advice = "Nothing was typed. Try again later, or use another session.";
    refusal = problem("occupied", `${agent.title} is occupied: ${obstacle}. ${advice}`, screen);
  };
  const idle = await poll({ signal, everyMs: 200, forMs: SETTLE_MS }, async () => {
    const { turns, isAsking } = await agent.progress();
    const screen = await screenOf(agent);
    const [turn, draft] = [turns.at(-1), draftOn(screen)];
    if (isAsking || isDialog(screen)) refusal = agent.asking(screen, "this task was not sent");
    else if (!turn?.ending) refuse("it is working on another task", screen);
    else if (screen.blocked) refuse(screen.blocked, screen);
    else if (draft === null) refuse("its input box is not on the screen", screen);
    else if (draft && !isOwn(draft, turn.key)) refuse("there is unsent text in its input box", screen);
    else return { after: turn.key, draft };
    return undefined;
  });
  if (!idle) throw refusal;
  return idle;
}

async function paste({ signal }: Host, agent: Agent, prompt: string, after: number): Promise<void> {
  if (!agent.terminal.canPaste(prompt)) writeFileSync(taskFile(agent, after), prompt);
  await agent.terminal.paste(toPaste(prompt, agent, after));
  if (await poll({ signal, everyMs: 100, forMs: PASTE_MS }, async () => draftOn(await screenOf(agent)) || undefined))
    return;
  const message = `The task did not reach the input box of ${agent.title}, so flow did not press Enter.`;
  throw problem("undelivered", `${message} Look at the session, and try again.`, await agent.terminal.screen());
}

function toPaste(prompt: string, agent: Agent, after: number): string {
  if (!agent.terminal.canPaste(prompt)) {
    return `Your next task is written in the file ${taskFile(agent, after)}. Read it, and carry it out.`;
  }
  // After `@name` or `$name`, Enter would pick a completion. After a backslash, it would start a new line.
  return /(\\|[@$][^\s@$]*)$/.test(prompt) ? `${prompt} ` : prompt;
}

function taskFile({ job }: Agent, after: number): string {
  return job.path(`task-${after}.md`);
}

/** The screen of an agent that is still there. What an ended one left on it must not be typed into. */
async function screenOf(agent: Agent): Promise<Screen> {
  const screen = await agent.terminal.screen();
  if (!screen || !agent.job.isRunning) throw await agent.gone();
  return screen;
}

/** The agents wrap lines and replace tabs. */
function squeeze(text: string): string {
  return text.replace(/\s/g, "");
}

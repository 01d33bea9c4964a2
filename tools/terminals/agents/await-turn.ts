import type { Host } from "../backend.ts";
import { poll } from "../poll.ts";
import type { Agent } from "./agent.ts";
import type { Turn } from "./runner.ts";
import { isDialog } from "./screen.ts";

/** Only the screen shows every dialog, and reading it takes a process. */
const GLANCE_MS = 2000;

/** The agent's first turn after this one, once it has ended. Undefined if the time runs out first. */
export function awaitTurn({ signal }: Host, agent: Agent, after: number, forMs: number): Promise<Turn | undefined> {
  let nextGlance = performance.now() + GLANCE_MS;
  return poll({ signal, everyMs: 250, forMs, watching: agent.job.folder }, async () => {
    const hasEnded = agent.job.ending !== undefined;
    const { turns, isAsking } = await agent.progress();
    const turn = turns.find(({ key }) => key > after);
    if (turn?.ending) return turn;
    if (hasEnded) throw await agent.gone();
    if (performance.now() < nextGlance) return undefined;

    nextGlance = performance.now() + GLANCE_MS;
    const screen = await agent.terminal.screen();
    if (isAsking || (screen && isDialog(screen))) throw agent.asking(screen, "flow resume then waits again");
    return undefined;
  });
}

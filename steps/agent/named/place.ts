import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { FlowError } from "../../../engine/errors.ts";
import { digest } from "../../../engine/hash.ts";
import type { StepContext } from "../../../engine/step-type.ts";
import { plural } from "../../../engine/text.ts";
import { saveEntry, type TurnEntry } from "../../../tools/agents/named/history.ts";
import {
  isAskedToStop,
  queuedTurns,
  takeTicket,
  ticketPath,
  withQueueHeld,
} from "../../../tools/agents/named/queue.ts";
import type { NamedAgent } from "../../../tools/agents/named/roster.ts";
import type { Outcome } from "./outcome.ts";

const POLL_MS = 100;

/** A turn's place in a named agent's queue, and its entry in the history. */
export class Place {
  /** Aborts when the step ends early, or on `flow agents stop`. */
  readonly signal: AbortSignal;
  readonly entry: TurnEntry;
  readonly #agent: NamedAgent;
  readonly #context: StepContext;
  readonly #giveBack: () => void;
  readonly #watching: NodeJS.Timeout;

  static join(agent: NamedAgent, message: Pick<TurnEntry, "from" | "text" | "backend">, context: StepContext) {
    const [head] = queuedTurns(agent.dir);
    if (head && callersOf(context).includes(markOf(agent, head))) {
      const cause = `${agent.name}'s turn started this run, so ${agent.name} cannot answer until that turn has ended.`;
      const advice = `Leave it a message, which does not wait: flow send ${agent.name} TEXT`;
      throw new FlowError("circular_wait", `${cause} ${advice}`, { permanent: true });
    }
    return withQueueHeld(agent.dir, context.signal, (id) => {
      const identity = { type: "turn", id, time: Date.now(), run: context.run.id } as const;
      const outcome = { status: "queued", reply: null, error: null, usage: null } as const;
      const transcript = join(context.attemptDir, "transcript.jsonl");
      return new Place(agent, { ...identity, ...message, ...outcome, transcript }, context);
    });
  }

  private constructor(agent: NamedAgent, entry: TurnEntry, context: StepContext) {
    this.#agent = agent;
    this.#context = context;
    this.entry = entry;
    this.#giveBack = takeTicket(agent.dir, entry.id);
    saveEntry(agent.dir, entry);

    const stop = new AbortController();
    this.signal = AbortSignal.any([context.signal, stop.signal]);
    this.#watching = setInterval(() => {
      if (!isAskedToStop(agent.dir, entry.id)) return;
      stop.abort(new FlowError("stopped", `${agent.name}'s turn was stopped.`, { permanent: true }));
    }, POLL_MS);
  }

  /** For `FLOW_AGENT_CALLERS`: the turns that wait for whatever this one starts. */
  get callers(): string {
    return [...callersOf(this.#context), markOf(this.#agent, this.entry.id)].join(",");
  }

  async waitForAgent(): Promise<void> {
    const { name, dir } = this.#agent;
    for (let told = 0; ; await delay(POLL_MS)) {
      this.signal.throwIfAborted();
      const ahead = queuedTurns(dir).filter((id) => id < this.entry.id).length;
      if (ahead === 0) break;
      if (ahead !== told)
        this.#context.emit({ kind: "queued", text: `waiting for ${name}: ${plural(ahead, "turn")} ahead` });
      told = ahead;
    }
    saveEntry(dir, { ...this.entry, status: "running" });
  }

  leave(outcome: Outcome): void {
    clearInterval(this.#watching);
    try {
      saveEntry(this.#agent.dir, { ...this.entry, ...outcome, status: outcome.error ? "error" : "answered" });
    } finally {
      this.#giveBack();
    }
  }
}

/** Whether a named agent's turn is waiting for this step. */
export function isAwaitedByAgent(context: StepContext): boolean {
  return callersOf(context).length > 0;
}

function callersOf({ env }: StepContext): string[] {
  return env.FLOW_AGENT_CALLERS?.split(",") ?? [];
}

function markOf({ dir }: NamedAgent, id: number): string {
  return digest(ticketPath(dir, id));
}

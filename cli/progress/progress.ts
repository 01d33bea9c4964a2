import type { Listener } from "../../engine/record/recorder.ts";
import type { RunView } from "../../engine/record/view.ts";
import type { Workflow } from "../../engine/workflow/model.ts";
import type { ProgressFlags } from "../flags.ts";
import { tell } from "../output/streams.ts";
import { LineLog } from "./line-log.ts";
import { LiveDisplay } from "./live-display.ts";

/** A way of showing a run on standard error. */
export interface Display {
  onEvent?: Listener;
  /** Shows the run from now on. */
  start?(view: RunView): void;
  /** Leaves the screen free until the next `start`. */
  pause?(): Promise<void>;
  close?(view: RunView): void;
}

export interface Progress {
  onEvent: Listener;
  show(view: RunView): void;
  /** Gives the screen to one piece of work at a time, such as a question. */
  interrupt<Value>(work: () => Promise<Value>): Promise<Value>;
  close(): Promise<void>;
}

export function createProgress({ quiet, verbose }: ProgressFlags, workflow?: () => Workflow | undefined): Progress {
  const isLive = process.stderr.isTTY && process.env.TERM !== "dumb" && !verbose;
  const display: Display = quiet ? {} : isLive ? new LiveDisplay(workflow) : new LineLog(verbose === true);
  const warned = new Set<string>();
  let turn: Promise<unknown> = Promise.resolve();
  let current: RunView | undefined;

  function show(view: RunView): void {
    if (!current) display.start?.(view);
    current = view;
  }

  function interrupt<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = turn.then(() => display.pause?.()).then(work);
    turn = done.catch(() => {}).then(() => current && display.start?.(current));
    return done;
  }

  return {
    show,
    interrupt,
    onEvent(event, view) {
      show(view);
      display.onEvent?.(event, view);
      if (event.type !== "step.warned" || warned.has(event.message)) return;
      warned.add(event.message);
      void interrupt(async () => tell(`! ${event.path}: ${event.message}`, "yellow"));
    },
    async close() {
      await turn;
      await display.pause?.();
      if (current) display.close?.(current);
    },
  };
}

import { assign, fromPromise, setup } from "xstate";
import type { FlowError } from "../errors.ts";
import type { WorkflowOutcome } from "./workflow.ts";

/** What the machine drives. It does no I/O of its own. */
export interface RunWork {
  runSteps(): Promise<WorkflowOutcome>;
  /** Stops the steps. Clean-up still runs, unless it is forced. */
  stop(reason: FlowError, forced: boolean): void;
  /** Ends every process that is left. */
  sweep(): Promise<void>;
}

interface Context {
  work: RunWork;
  outcome?: WorkflowOutcome;
  crash?: unknown;
}

/** The life of a run in one process. */
export const runMachine = setup({
  types: {
    context: {} as Context,
    input: {} as RunWork,
    output: {} as Omit<Context, "work">,
    events: {} as { type: "STOP" | "SIGNAL" | "ABORT"; reason: FlowError },
  },
  actors: {
    runSteps: fromPromise<WorkflowOutcome, RunWork>(({ input }) => input.runSteps()),
    sweep: fromPromise<void, RunWork>(({ input }) => input.sweep()),
  },
  actions: {
    stop: ({ context, event }) => context.work.stop(event.reason, false),
    force: ({ context, event }) => context.work.stop(event.reason, true),
  },
}).createMachine({
  id: "run",
  context: ({ input }) => ({ work: input }),
  initial: "running",
  states: {
    running: {
      invoke: {
        src: "runSteps",
        input: ({ context }) => context.work,
        onDone: { target: "sweeping", actions: assign({ outcome: ({ event }) => event.output }) },
        onError: { target: "sweeping", actions: assign({ crash: ({ event }) => event.error }) },
      },
      initial: "working",
      on: { ABORT: ".aborting" },
      states: {
        working: { on: { STOP: "cleaningUp", SIGNAL: "cleaningUp" } },
        cleaningUp: { entry: "stop", on: { SIGNAL: "aborting" } },
        aborting: { entry: "force" },
      },
    },
    sweeping: { invoke: { src: "sweep", input: ({ context }) => context.work, onDone: "ended" } },
    ended: { type: "final" },
  },
  output: ({ context: { outcome, crash } }) => ({ outcome, crash }),
});

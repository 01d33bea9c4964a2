import { assign, emit, fromPromise, setup } from "xstate";
import type { Failure } from "../errors.ts";
import type { Outcome } from "./outcome.ts";

export interface Policy {
  retries: number;
  /** The pause after the nth attempt, in milliseconds. */
  backOff(attempts: number): number;
  timeout: number | undefined;
}

/** What the machine drives. It does no I/O of its own. */
export interface StepWork {
  attempt(): Promise<Outcome>;
  /** Makes the attempt in progress end. */
  timeOut(): void;
  isWorthRetrying(outcome: Outcome): boolean;
  /** Stops what the last attempt left running. */
  clear(): Promise<void>;
  takeSlot(): Promise<void>;
}

interface Context {
  work: StepWork;
  policy: Policy;
  attempts: number;
  outcome?: Outcome;
  timeLeft: number;
  clockStarted: number;
}

const callWork = <Result>(call: (work: StepWork) => Promise<Result>) =>
  fromPromise<Result, StepWork>(({ input }) => call(input));
const theWork = ({ context }: { context: Context }): StepWork => context.work;

/** The life of one step, from its first attempt to its last. */
export const stepMachine = setup({
  types: {
    context: {} as Context,
    input: {} as Pick<Context, "work" | "policy" | "attempts">,
    output: {} as Pick<Context, "outcome" | "attempts">,
    events: {} as { type: "WAIT" | "WORK" | "CANCEL" },
    emitted: {} as { type: "retrying"; error: Failure | null; delay: number },
  },
  actors: {
    attempt: callWork((work) => work.attempt()),
    clear: callWork((work) => work.clear()),
    takeSlot: callWork((work) => work.takeSlot()),
  },
  delays: {
    timeLeft: ({ context }) => context.timeLeft,
    backOff: ({ context }) => context.policy.backOff(context.attempts),
  },
}).createMachine({
  id: "step",
  context: ({ input }) => ({ ...input, timeLeft: 0, clockStarted: 0 }),
  initial: "attempting",
  states: {
    attempting: {
      entry: assign(({ context }) => ({ attempts: context.attempts + 1, timeLeft: context.policy.timeout ?? 0 })),
      invoke: {
        src: "attempt",
        input: theWork,
        onDone: { target: "judging", actions: assign({ outcome: ({ event }) => event.output }) },
      },
      initial: "starting",
      on: { CANCEL: ".cancelling" },
      states: {
        starting: {
          always: [{ guard: ({ context }) => context.policy.timeout === undefined, target: "untimed" }, "timed"],
        },
        untimed: {},
        timed: {
          entry: assign({ clockStarted: () => Date.now() }),
          exit: assign({
            timeLeft: ({ context }) => Math.max(0, context.timeLeft - (Date.now() - context.clockStarted)),
          }),
          after: { timeLeft: "timingOut" },
          on: { WAIT: "waiting" },
        },
        // For a person. The clock stands still.
        waiting: { on: { WORK: "timed" } },
        timingOut: { entry: ({ context }) => context.work.timeOut() },
        cancelling: {},
      },
    },
    judging: {
      always: [
        {
          guard: ({ context: { attempts, policy, work, outcome } }) =>
            attempts <= policy.retries && outcome !== undefined && work.isWorthRetrying(outcome),
          target: "retrying",
        },
        "ended",
      ],
    },
    retrying: {
      entry: emit(({ context }) => ({
        type: "retrying" as const,
        error: context.outcome?.error ?? null,
        delay: context.policy.backOff(context.attempts),
      })),
      initial: "clearing",
      on: { CANCEL: "ended" },
      states: {
        clearing: { invoke: { src: "clear", input: theWork, onDone: "backingOff" } },
        backingOff: { after: { backOff: "queued" } },
        queued: { invoke: { src: "takeSlot", input: theWork, onDone: "#step.attempting" } },
      },
    },
    ended: { type: "final" },
  },
  output: ({ context }) => ({ outcome: context.outcome, attempts: context.attempts }),
});

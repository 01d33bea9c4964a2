import { FlowError, messageOf } from "../engine/errors.ts";
import type { RunResult } from "../engine/record/result.ts";
import type { LiveRun } from "../engine/run/execute.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** For a process that exists to own this run. */
export async function cancelOnSignals({ result, cancel, stop }: LiveRun): Promise<RunResult> {
  const received = new Set<NodeJS.Signals>();
  const onSignal = (signal: NodeJS.Signals): void => {
    // A closing terminal sends SIGHUP twice, from the kernel and from the shell. That is no demand to skip clean-up.
    if (signal !== "SIGHUP" || received.size === 0) cancel(signal);
    received.add(signal);
  };
  const onStrayError = (thrown: unknown): void =>
    stop(
      new FlowError(
        "step_crashed",
        `An error was thrown outside any step, as from a plugin's timer: ${messageOf(thrown)}`,
      ),
    );
  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.on("uncaughtException", onStrayError);
  try {
    return await result;
  } finally {
    process.off("uncaughtException", onStrayError);
    // After a signal the handlers stay, so that a late one cannot cut the result short.
    if (received.size === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}

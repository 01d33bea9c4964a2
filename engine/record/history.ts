import { join } from "node:path";
import {
  INNERMOST,
  type Overrides,
  type RunEvent,
  type RunStarted,
  type StepFinished,
  type StepKind,
} from "./events.ts";
import { isWithin } from "./paths.ts";

/** The last time that a step was started. */
export interface Execution {
  kind: StepKind;
  basis: string;
  /** The number of the event that started it. */
  sequence: number;
  earlierRounds: number;
  /** For a group that a pause or a crash cut short: the attempts that it had already given up. */
  failedAttempts?: number;
  /** It was started and not finished, so any `ending` is from an earlier time. */
  isOpen?: boolean;
  ending?: Pick<StepFinished, "status" | "error" | "fields" | "attempts" | "duration_ms">;
}

/** What a run did before this process took it up: all that resuming needs from the journal. */
export class History {
  started?: RunStarted;
  overrides: Overrides = {};
  /** Each source file's copy. */
  readonly copies = new Map<string, string>();
  eventCount = 0;
  readonly #executions = new Map<string, Execution>();
  readonly #attempts = new Map<string, number>();

  constructor(private readonly runDir: string) {}

  /** The step's last execution, if it had this basis. */
  execution(path: string, basis: string): Execution | undefined {
    const execution = this.#executions.get(path);
    return execution?.basis === basis ? execution : undefined;
  }

  /** The attempt of a group that a resume goes on with. */
  lastAttempt(path: string): number {
    return this.#attempts.get(path) ?? 0;
  }

  apply(event: RunEvent): void {
    this.eventCount++;
    switch (event.type) {
      case "run.started":
        this.started = event;
        this.overrides = withOverrides({}, event);
        break;
      case "run.resumed":
        this.overrides = withOverrides(this.overrides, event);
        if (event.reload) this.copies.clear();
        if (event.from) this.#forget(event.from);
        break;
      case "source.copied":
        this.copies.set(event.path, join(this.runDir, event.copy));
        break;
      case "step.started": {
        const { path, kind, basis, earlier_rounds: earlierRounds = 0 } = event;
        // Every resume walks through groups and loops again, which does not undo how they ended.
        const earlier = INNERMOST.includes(kind) ? undefined : this.execution(path, basis);
        this.#executions.set(path, { ...earlier, kind, basis, sequence: this.eventCount, earlierRounds, isOpen: true });
        break;
      }
      case "attempt.started":
        this.#attempts.set(event.path, event.attempt);
        break;
      case "attempt.failed": {
        // A group goes on with its last attempt, unless that one had already been given up.
        const execution = this.#executions.get(event.path);
        if (!execution || INNERMOST.includes(execution.kind)) break;
        this.#attempts.set(event.path, this.lastAttempt(event.path) + 1);
        execution.failedAttempts = (execution.failedAttempts ?? 0) + 1;
        break;
      }
      case "step.finished": {
        if (event.status === "pending") break;
        if (!event.reused) this.#finish(event);
        const execution = this.execution(event.path, event.basis);
        if (execution) execution.isOpen = false;
        if (execution && event.status !== "waiting") execution.failedAttempts = 0;
      }
    }
  }

  #finish({ path, kind, basis, status, error, fields, attempts, duration_ms }: StepFinished): void {
    const execution = this.execution(path, basis) ?? { kind, basis, sequence: this.eventCount, earlierRounds: 0 };
    this.#executions.set(path, { ...execution, ending: { status, error, fields, attempts, duration_ms } });
  }

  #forget(name: string): void {
    for (const path of this.#executions.keys()) if (isWithin(path, name)) this.#executions.delete(path);
  }
}

function withOverrides(earlier: Overrides, { budget, concurrency }: Overrides): Overrides {
  return {
    budget: { usd: budget?.usd ?? earlier.budget?.usd, tokens: budget?.tokens ?? earlier.budget?.tokens },
    concurrency: concurrency ?? earlier.concurrency,
  };
}

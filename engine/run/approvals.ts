import type { Answer } from "../record/inbox.ts";
import type { Question } from "../record/result.ts";
import type { Lifetime } from "./lifetime.ts";

/** Puts a question to a person. The signal aborts if it is answered elsewhere. Undefined leaves it open. */
export type Asker = (question: Question, signal: AbortSignal) => Promise<Answer | undefined>;

/** The questions that are open in this process. */
export class Approvals {
  readonly #open = new Map<string, (answer: Answer | undefined) => void>();
  readonly #asker: Asker | undefined;

  constructor(run: Lifetime, asker?: Asker) {
    this.#asker = asker;
    // With nobody to ask, questions stay open for `flow approve` while other work goes on. Then the run pauses.
    run.onWaiting = () =>
      setImmediate(() => {
        if (!asker && run.isWaiting) for (const close of this.#open.values()) close(undefined);
      });
  }

  /** Resolves to undefined if there is no answer for now. */
  async ask(question: Question, lifetime: Lifetime): Promise<Answer | undefined> {
    const withdrawal = new AbortController();
    try {
      return await lifetime.asking(
        () =>
          new Promise((resolve, reject) => {
            this.#open.set(question.path, resolve);
            lifetime.onStop(() => resolve(undefined));
            this.#asker?.(question, withdrawal.signal).then(resolve, reject);
          }),
      );
    } finally {
      this.#open.delete(question.path);
      withdrawal.abort();
    }
  }

  /** False if that question is not open. */
  answer(path: string, answer: Answer): boolean {
    this.#open.get(path)?.(answer);
    return this.#open.delete(path);
  }
}

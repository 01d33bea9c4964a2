import type { Lifetime } from "./lifetime.ts";

/** The run's `concurrency`: first come, first served. */
export class Slots {
  #free: number;
  readonly #queue = new Set<() => void>();

  constructor(readonly count: number) {
    this.#free = count;
  }

  /** Resolves to the function that gives the slot back, or to undefined if the lifetime is stopped first. */
  take(lifetime: Lifetime): Promise<(() => void) | undefined> {
    return new Promise((resolve) => {
      let forget: (() => void) | undefined;
      const grant = (): void => {
        forget?.();
        resolve(() => {
          this.#free++;
          this.#serveSoon();
        });
      };
      this.#queue.add(grant);
      forget = lifetime.onStop(() => {
        this.#queue.delete(grant);
        resolve(undefined);
      });
      if (this.#free > 0) this.#serveSoon();
    });
  }

  /** Not at once: first the failure of the step that held the slot must reach the steps that it halts. */
  #serveSoon(): void {
    setImmediate(() => {
      const [grant] = this.#queue;
      if (!grant || this.#free === 0) return;
      this.#queue.delete(grant);
      this.#free--;
      grant();
    });
  }
}

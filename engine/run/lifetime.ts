import type { FlowError } from "../errors.ts";

/**
 * The run, or one attempt of a step, as a node in a tree. A stop travels down it. Whether anything is working,
 * or only waiting for a person, travels up. AbortSignals alone get slow with thousands of listeners.
 */
export class Lifetime {
  /** Marks the processes started within it. */
  readonly tag: string;
  reason?: FlowError;
  /** Told when everything within has come to wait for a person, and when that ends. */
  onWaiting?: (isWaiting: boolean) => void;
  readonly #parent: Lifetime | undefined;
  readonly #isCleanUp: boolean;
  readonly #children = new Set<Lifetime>();
  readonly #listeners = new Set<(reason: FlowError) => void>();
  #forced = false;
  #childCount = 0;
  #working = 0;
  #asking = 0;

  /** Clean-up goes on through an ordinary stop. Only a forced one ends it. */
  constructor(parent?: Lifetime, isCleanUp = false) {
    this.#parent = parent;
    this.#isCleanUp = isCleanUp;
    this.tag = parent ? `${parent.tag}${parent.#childCount++}/` : "/";
    if (!parent) return;
    parent.#children.add(this);
    if (parent.reason) this.#inherit(parent.reason, parent.#forced);
  }

  get isWaiting(): boolean {
    return this.#asking > 0 && this.#working === 0;
  }

  stop(reason: FlowError, forced = false): void {
    this.#forced ||= forced;
    if (!this.reason) {
      this.reason = reason;
      for (const listener of this.#listeners) listener(reason);
    }
    for (const child of this.#children) child.#inherit(reason, forced);
  }

  /** Calls the listener on a stop, or at once after one. Returns the function that removes it. */
  onStop(listener: (reason: FlowError) => void): () => void {
    if (this.reason) listener(this.reason);
    else this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  end(): void {
    if (this.#parent) this.#parent.#children.delete(this);
  }

  working<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#counting(1, 0, work);
  }

  asking<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#counting(0, 1, work);
  }

  /** A pause that a stop cuts short. */
  async sleep(milliseconds: number): Promise<void> {
    let cancel = (): void => {};
    await this.working(
      () =>
        new Promise((resolve) => {
          const timer = setTimeout(resolve, milliseconds);
          const forget = this.onStop(resolve);
          cancel = () => {
            clearTimeout(timer);
            forget();
          };
        }),
    );
    cancel();
  }

  #inherit(reason: FlowError, forced: boolean): void {
    if (forced || !this.#isCleanUp) this.stop(reason, forced);
  }

  async #counting<Value>(working: number, asking: number, work: () => Promise<Value>): Promise<Value> {
    this.#count(working, asking);
    try {
      return await work();
    } finally {
      this.#count(-working, -asking);
    }
  }

  #count(working: number, asking: number): void {
    const wasWaiting = this.isWaiting;
    this.#working += working;
    this.#asking += asking;
    if (this.isWaiting !== wasWaiting) this.onWaiting?.(this.isWaiting);
    if (this.#parent) this.#parent.#count(working, asking);
  }
}

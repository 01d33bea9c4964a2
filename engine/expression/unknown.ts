/** Stands for a value that no step has produced: in a dry run, or after a run broke early. */
export class Unknown {
  /** What to show in its place. */
  readonly text: string;

  constructor(text = "?") {
    this.text = text;
  }

  toJSON(): string {
    return this.text;
  }
}

class NotKnown extends Error {}

/** Abandons the expression in progress if the value is unknown. */
export function known<Value>(value: Value | Unknown): Value {
  if (value instanceof Unknown) throw new NotKnown();
  return value;
}

export function orUnknown(text: string, evaluate: () => unknown): unknown {
  try {
    return evaluate();
  } catch (thrown) {
    if (thrown instanceof NotKnown) return new Unknown(text);
    throw thrown;
  }
}

export function holdsUnknown(value: unknown): boolean {
  return value instanceof Unknown || (typeof value === "object" && Object.values(value ?? {}).some(holdsUnknown));
}

export interface Usage {
  /** Cached tokens included. */
  input_tokens: number;
  output_tokens: number;
  /** Null where it is unknown. */
  cost_usd: number | null;
}

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, cost_usd: 0 };
export const UNKNOWN_USAGE: Usage = { ...NO_USAGE, cost_usd: null };

export function addUsage(first: Usage, second: Usage): Usage {
  return {
    input_tokens: first.input_tokens + second.input_tokens,
    output_tokens: first.output_tokens + second.output_tokens,
    cost_usd: first.cost_usd === null || second.cost_usd === null ? null : first.cost_usd + second.cost_usd,
  };
}

/** For a program that prices a model it does not know at zero. */
export function pricedUsage(input_tokens: number, output_tokens: number, cost: number | undefined): Usage {
  return { input_tokens, output_tokens, cost_usd: cost || (input_tokens + output_tokens > 0 ? null : 0) };
}

import type { Spending } from "../step-type.ts";

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  /** The costs that were reported. Null if something was spent and none was. */
  cost_usd: number | null;
  cost_complete: boolean;
}

export const NO_USAGE: Usage = Object.freeze({ input_tokens: 0, output_tokens: 0, cost_usd: 0, cost_complete: true });

export function addUsage(total: Usage, { input_tokens = 0, output_tokens = 0, cost_usd }: Spending): Usage {
  const reported = typeof cost_usd === "number";
  return {
    input_tokens: total.input_tokens + input_tokens,
    output_tokens: total.output_tokens + output_tokens,
    cost_usd: reported ? Number(((total.cost_usd ?? 0) + cost_usd).toFixed(9)) : total.cost_usd || null,
    cost_complete: total.cost_complete && reported,
  };
}

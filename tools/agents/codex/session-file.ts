import { open, readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseLine } from "../json-lines.ts";

export interface Tokens {
  input_tokens: number;
  output_tokens: number;
}

interface Entry {
  payload?: { type?: string; info?: { total_token_usage?: Tokens } | null };
}

/**
 * The tokens of a thread's newest turn, from codex's own record of it, or undefined where that cannot be read.
 * codex prints none for a turn that failed or was stopped, and only the thread's total for a resumed one.
 */
export function lastTurnUsage(thread: string, env: Record<string, string>): Promise<Tokens | undefined> {
  const sessions = join(env.CODEX_HOME || join(env.HOME || homedir(), ".codex"), "sessions");
  return readLastTurn(sessions, thread).catch(() => undefined);
}

async function readLastTurn(sessions: string, thread: string): Promise<Tokens | undefined> {
  const name = (await readdir(sessions, { recursive: true })).find((path) => path.endsWith(`${thread}.jsonl`));
  if (!name) return undefined;

  let total: Tokens = { input_tokens: 0, output_tokens: 0 };
  let before = total;
  for await (const line of (await open(join(sessions, name))).readLines()) {
    const payload = (parseLine(line) as Entry | undefined)?.payload;
    if (payload?.type === "task_started") before = total;
    if (payload?.type === "token_count") total = payload.info?.total_token_usage ?? total;
  }
  return {
    input_tokens: total.input_tokens - before.input_tokens,
    output_tokens: total.output_tokens - before.output_tokens,
  };
}

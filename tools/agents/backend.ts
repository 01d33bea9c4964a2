import type { Duration } from "../../engine/duration.ts";
import type { Failure } from "../../engine/errors.ts";
import type { Schema } from "../../engine/json.ts";
import type { Model } from "./model.ts";
import type { Usage } from "./usage.ts";

/** One agent program. It builds a command and turns that command's output into events; `runTurn` does the rest. */
export interface Backend {
  /** How long it can be silent while all is well. */
  idleTimeout: Duration;
  reportsCost: boolean;
  /** It can continue a session only in the folder where that began. */
  pinsSessions?: boolean;
  /** It has no sessions, and knows only what the prompt says. */
  isStateless?: boolean;
  /** Which schemas it can hold an answer to by itself. Without this, a schema goes in the prompt. */
  schemas?: "plain" | "strict";
  /** What to do about a missing program, and about a missing login. */
  advice: { not_installed: string; not_logged_in?: string };
  command(turn: Turn): Command | Promise<Command>;
  reader(turn: Turn): Reader;
  /** How to ask it for its models, if it can tell. */
  models?: { command: Command; read(stdout: string): AvailableModel[] };
}

export interface AvailableModel {
  name: string;
  description: string;
  /** Null where the backend does not say. */
  efforts: string[] | null;
}

export type Access = "read" | "write" | "full";

export interface Turn {
  prompt: string;
  /** For the system prompt. A backend may hold on to those that the conversation began with. */
  instructions?: string;
  model: Model;
  access: Access;
  /** Already in the form that this backend accepts. */
  schema?: Schema;
  /** The backend's own id of the conversation to continue. */
  session?: string;
  cwd: string;
  env: Record<string, string>;
  /** This turn's own folder, for its prompt, its output and any file that the command needs. */
  folder: string;
}

export interface Command {
  file: string;
  args: string[];
  env?: Record<string, string | undefined>;
  /** In place of the prompt as written. */
  stdin?: string;
}

export interface Reader {
  /** For a program that prints JSON lines: what one of them says. */
  read?(line: never): Iterable<AgentEvent>;
  /** What can only be learnt once the program has ended, however it did. */
  finish?(ending: { stderr: string; stdoutFile: string }): AsyncIterable<AgentEvent>;
}

export interface ToolCall {
  tool: string;
  input: unknown;
}

/** How much of an account's allowance is used. What the backend does not say is null. */
export interface RateLimit {
  /** The period that it covers, such as `5h`. */
  window: string | null;
  status: string | null;
  used_percent: number | null;
  /** In milliseconds since 1970. */
  resets_at: number | null;
}

/** How full a conversation is. */
export interface ContextUse {
  tokens: number;
  window: number | null;
}

/** Of the `answer` and `failure` events in a turn, the last one decides it. */
export type AgentEvent =
  | { type: "session"; id: string }
  | { type: "model"; name: string }
  /** Without `text`, it has only begun. */
  | { type: "thinking" | "responding"; text?: string }
  /** A piece of text, as it streams. The whole of it follows. */
  | { type: "delta"; kind: "thinking" | "responding"; text: string }
  | ({ type: "tool_call" | "denied" } & ToolCall)
  /** The whole turn's so far. */
  | { type: "usage"; usage: Usage }
  | { type: "notice"; text: string }
  | { type: "context"; context: ContextUse }
  | { type: "rate_limit"; limit: RateLimit }
  | { type: "retrying"; failure: Failure }
  | { type: "answer"; text: string; despiteExitCode?: boolean }
  | { type: "failure"; failure: Failure; stopNow?: boolean };

/** `[name, value]`, or nothing where there is no value. */
export function option(name: string, value: string | undefined): string[] {
  return value === undefined ? [] : [name, value];
}

/** A prompt that starts with `/` would run as one of the program's commands. */
export function withoutCommand(prompt: string): string {
  return /^\s*\//.test(prompt) ? `The request:\n\n${prompt}` : prompt;
}

export function failureOfStatus(status: number | null | undefined, message: string): Failure {
  if (status === 401) return { code: "not_logged_in", message };
  return { code: status === 402 || status === 429 ? "rate_limited" : "agent_failed", message };
}

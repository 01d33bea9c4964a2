import { appendFileSync } from "node:fs";
import { readFrom } from "../../../engine/files.ts";
import type { AgentEvent } from "../backend.ts";
import { describeCall } from "../describe-call.ts";
import { parseLines } from "../json-lines.ts";

// A turn as a chat shows it, one JSON line for each block or streamed piece of one.

export interface Block {
  kind: "thinking" | "responding" | "tool_call" | "denied" | "notice";
  text: string;
  tool?: string;
}

type Line = Block & { isPiece?: boolean };

export function transcribe(path: string, event: AgentEvent, cwd: string): void {
  const line = toLine(event, cwd);
  if (line?.text) appendFileSync(path, `${JSON.stringify(line)}\n`);
}

/** The turn so far. Pieces add up to a block, until the whole of it arrives and takes their place. */
export function readBlocks(path: string): Block[] {
  const whole: Block[] = [];
  let streaming: Block[] = [];
  for (const { isPiece, ...block } of parseLines(readFrom(path, 0).toString()) as unknown as Line[]) {
    const last = streaming.at(-1);
    if (!isPiece) {
      whole.push(block);
      // Pieces that a notice follows were lost to a retry.
      streaming = streaming.filter(({ kind }) => kind !== block.kind && block.kind !== "notice");
    } else if (last?.kind === block.kind) last.text += block.text;
    else streaming.push(block);
  }
  return [...whole, ...streaming];
}

function toLine(event: AgentEvent, cwd: string): Line | undefined {
  switch (event.type) {
    case "delta":
      return { kind: event.kind, text: event.text, isPiece: true };
    case "thinking":
    case "responding":
    case "notice":
      return { kind: event.type, text: event.text ?? "" };
    case "tool_call":
    case "denied":
      return { kind: event.type, text: describeCall(event, cwd), tool: event.tool };
    case "retrying":
      return { kind: "notice", text: `Retrying: ${event.failure.message}` };
    default:
      return undefined;
  }
}

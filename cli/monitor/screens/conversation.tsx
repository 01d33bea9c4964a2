import { useMemo } from "react";
import { agentModel } from "../../../hub/format/index.ts";
import { type Block, type HistoryEntry, readHistory, readTranscript } from "../../../library/agents/index.ts";
import type { Project } from "../../../library/project.ts";
import { FRAME_MS, useMonitor, useNow, useRead } from "../context.ts";
import { toned } from "../marks.ts";
import { dim, type Span } from "../span.tsx";
import { TextScreen } from "./text.tsx";

const TURNS = 20;

/** An agent's latest turns, with their thinking and tool calls. */
export function ConversationScreen({ name }: { name: string }) {
  const { watcher, live } = useMonitor();
  const { project } = watcher;
  const agent = live.agents.find((each) => each.name === name);
  const tick = Math.floor(useNow(agent?.run ? FRAME_MS : undefined) / FRAME_MS);
  const { data, error } = useRead(
    () => readHistory(project, name, { limit: TURNS }).flatMap((entry) => describe(entry, name, project)),
    `${agent?.state} ${agent?.last_activity} ${agent?.run && tick}`,
  );
  const paragraphs = useMemo(
    () => (data?.length === 0 ? [dim("Nothing has been said yet.")] : (data ?? [dim(error ?? "")])),
    [data, error],
  );
  const state = agent ? [toned(agent.state), dim(`  ${agentModel(agent)}`)] : [];
  return <TextScreen title={[{ text: `${name}  `, bold: true }, ...state]} paragraphs={paragraphs} startsAtEnd />;
}

function describe(entry: HistoryEntry, name: string, project: Project): Span[] {
  if (entry.type === "reset") return [dim(`(a new conversation on ${entry.backend})\n`)];
  const { id, from, text, status, reply, error } = entry;
  const blocks = readTranscript(project, name, id).map(drawBlock);
  return [
    { text: `${from ?? "you"} › ${text}`, tone: "busy", bold: true },
    // The transcript goes when its run is cleaned up, and the reply stays.
    ...(blocks.length === 0 && reply ? [{ text: reply }] : blocks),
    ...(error ? [{ text: error.message, tone: "bad" } as const] : []),
    ...(status === "queued" || status === "interrupted" ? [dim(`(${status})`)] : []),
    { text: "" },
  ];
}

function drawBlock({ kind, text }: Block): Span {
  return kind === "responding" ? { text } : dim(`[${kind === "tool_call" ? "tool" : kind}] ${text}`);
}

import { setTimeout as delay } from "node:timers/promises";
import { FlowError } from "../../engine/errors.ts";
import { POLL_MS } from "../../engine/record/inbox.ts";
import type { RunResult } from "../../engine/record/result.ts";
import { readRun } from "../../engine/record/store.ts";
import { findEntry } from "../../tools/agents/named/roster.ts";
import type { Message } from "../../tools/agents/named/threads.ts";
import { detach } from "../detach.ts";
import { type Loaded, load } from "../load.ts";
import type { Project } from "../project.ts";

/**
 * Starts a detached run of `send`, and resolves once the message has its place in the agent's queue, so that the next
 * one comes after it. A refusal is thrown. `willWait` says that the caller is going to wait for the reply.
 */
export async function sendMessage(project: Project, message: Message, { willWait = false } = {}): Promise<RunResult> {
  const { workflow } = await loadSend(project, message);
  const env = { ...process.env, ...(!willWait && { FLOW_AGENT_CALLERS: undefined }) };
  const dir = await detach({ type: "start", project, file: workflow.place.source.path, inputs: { ...message } }, env);
  for (; ; await delay(POLL_MS / 4)) {
    const { view, result } = readRun(dir);
    const hasPlace = [...view.steps()].some(({ uses, activity }) => uses === "agent.run" && activity);
    if (hasPlace || result.status === "passed" || result.status === "waiting") return result;
    if (result.error) throw new FlowError(result.error.code, result.error.message);
    if (result.status === "interrupted") throw new FlowError("interrupted", `Run ${result.run} died as it started.`);
  }
}

/** The layers' `send`, never a file of that name in the current directory. */
export async function loadSend(project: Project, { agent }: Message): Promise<Loaded> {
  const loaded = await load("send", { ...project, isGuarded: true });
  findEntry(agent, loaded.setup.config);
  return { ...loaded, project };
}

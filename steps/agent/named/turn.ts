import { mkdirSync } from "node:fs";
import { type Failure, FlowError, invalidInput, messageOf } from "../../../engine/errors.ts";
import type { Exec } from "../../../engine/process/exec.ts";
import type { StepContext } from "../../../engine/step-type.ts";
import { installedBackends } from "../../../tools/agents/installed.ts";
import { formatModel } from "../../../tools/agents/model.ts";
import { findAgent, findModelOf, type NamedAgent } from "../../../tools/agents/named/roster.ts";
import { transcribe } from "../../../tools/agents/named/transcript.ts";
import type { Usage } from "../../../tools/agents/usage.ts";
import { answer } from "../answer.ts";
import { type Agent, type Input, type Request, toRequest } from "../request.ts";
import { briefingOf, withNewBriefing, withRecall, withSender } from "./briefing.ts";
import { Memory } from "./memory.ts";
import { callersOf, Place } from "./place.ts";
import { startRelay } from "./relay.ts";

/** `agent.run` with `agent`: waits for that agent, and takes a turn in its conversation. */
export async function askNamed(name: string, input: Input, context: StepContext) {
  const agent = findAgent(name, context);
  const { model, backend } = findModelOf(name, context.config);
  agent.access = input.access ?? agent.access;
  const request = await toRequest({ ...input, model: formatModel(model), access: agent.access }, context);
  if (!installedBackends(context.env, context.config.backends).includes(model.backend)) {
    const message = `${name} is offline: ${model.backend} is not installed. ${backend.advice.not_installed}`;
    throw new FlowError("not_installed", message, { permanent: true });
  }
  mkdirSync(agent.workspace, { recursive: true });

  const place = await Place.join(
    agent,
    { from: input.from ?? null, text: input.prompt, backend: model.backend },
    context,
  );
  let fields: Awaited<ReturnType<typeof answer>>;
  try {
    await place.waitForAgent();
    fields = await takeTurn(agent, { model, backend }, request, place, context);
  } catch (thrown) {
    const usage = thrown instanceof FlowError ? (thrown.fields.usage as Usage | undefined) : undefined;
    place.leave({ reply: null, error: toFailure(thrown), usage: usage ?? null });
    throw thrown;
  }
  place.leave({ reply: fields.text, error: null, usage: fields.usage });
  // Its session is continued only through its queue.
  return { ...fields, session: null };
}

async function takeTurn(
  agent: NamedAgent,
  { model, backend }: Agent,
  request: Request,
  place: Place,
  outer: StepContext,
) {
  const { name, workspace, dir } = agent;
  const instructions = briefingOf(agent, outer);
  const memory = new Memory(agent, model.backend, instructions);
  const { conversation } = memory;
  const startOver = `To start a fresh one: flow agents reset ${name}`;

  const identity = { FLOW_AGENT: name, FLOW_AGENT_RUN: outer.run.dir, FLOW_AGENT_CALLERS: place.callers };
  const exec: Exec = (file, args, options = {}) => {
    const signal = AbortSignal.any([place.signal, ...(options.signal ? [options.signal] : [])]);
    const env = { ...identity, FLOW_AGENT_OUTBOX: relay.dir, ...options.env };
    return outer.exec(file, args, { ...options, env, signal });
  };
  const relay = startRelay(exec);
  const spend: StepContext["spend"] = (usage) => {
    memory.spend(usage);
    outer.spend(usage);
  };

  try {
    if (conversation && backend.pinsSessions && conversation.workspace !== workspace) {
      throw invalidInput(
        `${model.backend} can continue ${name}'s conversation only in ${conversation.workspace}. ${startOver}`,
      );
    }
    let prompt = withSender(request.prompt, place.entry.from, callersOf(outer).length > 0);
    if (backend.isStateless) prompt = withRecall(prompt, dir, model.backend);
    if (memory.isBriefingNew) prompt = withNewBriefing(prompt, instructions);

    const context = { ...outer, cwd: workspace, signal: place.signal, exec, spend };
    const fields = await answer(
      { ...request, prompt, instructions, session: conversation?.session },
      context,
      (event) => {
        memory.note(event);
        transcribe(place.entry.transcript, event, workspace);
      },
    );
    memory.finish(null);
    return fields;
  } catch (thrown) {
    // A backend that fails before it names the conversation may have pruned it.
    if (thrown instanceof FlowError && thrown.code === "agent_failed" && conversation && !memory.session) {
      thrown.message += `\n${model.backend} may no longer have ${name}'s conversation. ${startOver}`;
    }
    memory.finish(toFailure(thrown));
    throw thrown;
  } finally {
    relay.close();
  }
}

function toFailure(thrown: unknown): Failure {
  return { code: thrown instanceof FlowError ? thrown.code : "step_crashed", message: messageOf(thrown) };
}

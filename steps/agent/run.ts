import { toMilliseconds } from "../../engine/duration.ts";
import { FlowError, messageOf } from "../../engine/errors.ts";
import { isMap } from "../../engine/json.ts";
import type { StepContext, StepType } from "../../engine/step-type.ts";
import { findBackend } from "../../tools/agents/find-backend.ts";
import { parseModel } from "../../tools/agents/model.ts";
import { askInOrder } from "./fallback.ts";
import { Recorder } from "./recorder.ts";
import { type Input, toRequest } from "./request.ts";
import { dataSchema } from "./tidy.ts";

const output = {
  type: "object",
  additionalProperties: false,
  properties: {
    text: { type: "string", description: "The agent's last message" },
    data: { description: "The answer, when `schema` is given" },
    session: { type: ["string", "null"], description: "Continues this conversation in a later step" },
    backend: { type: "string" },
    model: { type: ["string", "null"], description: "As served; null if the backend does not say" },
    usage: {
      type: "object",
      additionalProperties: false,
      properties: {
        input_tokens: { type: "integer", description: "Cached tokens included" },
        output_tokens: { type: "integer" },
        cost_usd: { type: ["number", "null"], description: "Null if unknown" },
      },
    },
    denied: {
      type: "array",
      description: "Tool calls that were refused",
      items: { type: "object", additionalProperties: false, properties: { tool: { type: "string" }, input: {} } },
    },
  },
} as const;

export default {
  name: "agent.run",
  description: "Run one turn of a coding agent",
  spends: true,
  timeout: "20m",
  input: {
    type: "object",
    additionalProperties: false,
    required: ["prompt"],
    properties: {
      prompt: { type: "string", description: "What to ask" },
      model: {
        type: ["string", "array"],
        items: { type: "string" },
        minItems: 1,
        description: "backend[/model][:effort], or a list of fallbacks. Default: the session's backend, else claude",
      },
      access: { enum: ["read", "write", "full"], default: "read", description: "What the agent may do" },
      schema: { type: "object", description: "JSON Schema of the answer" },
      session: { type: "string", description: "The `session` of an earlier step, to continue its conversation" },
      idle_timeout: { type: ["string", "number"], description: "No output for this long ends the attempt" },
    },
  },
  output,

  outputFor({ schema }) {
    if (!isMap(schema)) return output;
    return { ...output, properties: { ...output.properties, data: dataSchema(schema) } };
  },

  check({ model, idle_timeout }, { config }) {
    const models = [model].flat().filter((text) => typeof text === "string");
    return [
      ...models.flatMap((text) => faultOf("model", () => findBackend(parseModel(text).backend, config.backends))),
      ...(idle_timeout == null ? [] : faultOf("idle_timeout", () => toMilliseconds(idle_timeout))),
    ];
  },

  run: runAgent,
} satisfies StepType<Input> as StepType<unknown>;

async function runAgent(input: Input, context: StepContext) {
  const request = await toRequest(input, context);
  const recorder = new Recorder(context);
  try {
    return { ...(await askInOrder(request, recorder, context)), ...recorder.fields };
  } catch (thrown) {
    if (!(thrown instanceof FlowError)) throw thrown;
    const { code, message, permanent, fields } = thrown;
    return context.error({ code, message, permanent, fields: { ...fields, ...recorder.fields } });
  }
}

function faultOf(key: string, read: () => unknown): { key: string; message: string }[] {
  try {
    read();
    return [];
  } catch (thrown) {
    return [{ key, message: messageOf(thrown) }];
  }
}

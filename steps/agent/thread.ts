import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { findEntry } from "../../tools/agents/named/roster.ts";
import { MESSAGE_LIMIT, passThrough } from "../../tools/agents/named/threads.ts";

export default defineStep({
  name: "agent.thread",
  description: "Let a message through the sender's thread with a named agent, or close or reopen that thread",
  input: {
    type: "object",
    additionalProperties: false,
    required: ["agent"],
    properties: {
      agent: { type: "string", description: "The named agent" },
      text: { type: "string", description: "The message. This step only counts it: `agent.run` delivers it" },
      action: { enum: ["close", "reopen"], description: "What to do to the thread" },
    },
  },
  output: {
    type: "object",
    additionalProperties: false,
    properties: {
      from: { type: ["string", "null"], description: "The named agent that started this run; null for a person" },
      open: { type: "boolean", description: "Whether the thread takes a further message" },
    },
  },

  async run(message, context) {
    const { agent, text, action } = message;
    findEntry(agent, context.config);
    if (action === "close" && text !== undefined) {
      throw invalidInput("Closing a thread reaches no model, so it takes no text. Send the text first.");
    }
    if (text === undefined ? !action : !text.trim()) throw invalidInput(`The message to ${agent} is empty.`);

    const from = context.env.FLOW_AGENT || null;
    const { closed } = await passThrough(context.stateDir, from, message, context.signal);
    if (closed && !action) {
      context.warn(`The thread closes after this message: it makes ${MESSAGE_LIMIT} with no person in between.`);
    }
    return { from, open: !closed };
  },
});

import { openStream, summarise, TOKENS, textOf } from "./wire.ts";

const ANSWER_TOOL = "StructuredOutput";

/** Anthropic's Messages API. */
export const messages = {
  read(body) {
    const conversation = summarise(body.messages.filter(({ role }) => role === "user").flatMap(entriesOf));
    return {
      api: "messages",
      ...conversation,
      history: body.messages.flatMap(({ role, content }) => (role === "assistant" ? [] : textOf(content))).join("\n"),
      system: textOf(body.system),
      effort: body.output_config?.effort,
      schema: body.tools?.find(({ name }) => name === ANSWER_TOOL)?.input_schema,
      tools: (body.tools ?? []).map(({ name }) => name),
    };
  },

  replyUnasked() {},

  translate(reply, request) {
    if ("shell" in reply) return { ...reply, tool: "Bash", input: { command: reply.shell } };
    if (!("data" in reply)) return reply;
    if (request.schema) return { ...reply, tool: ANSWER_TOOL, input: reply.data };
    return { ...reply, text: JSON.stringify(reply.data) };
  },

  write(reply, request, response) {
    const usage = { input_tokens: TOKENS.input - TOKENS.cached, cache_read_input_tokens: TOKENS.cached };
    const message = { id: `msg_${reply.id}`, type: "message", role: "assistant", model: reply.model, usage };
    const stop_reason = reply.stop ?? (reply.tool ? "tool_use" : "end_turn");
    const blocks = blocksOf(reply);

    // claude asks again without a stream after a broken one.
    if (!request.body.stream) {
      if (reply.cut) return response.destroy();
      if (reply.stall) return;
      response.writeHead(200, { "content-type": "application/json" });
      const whole = { content: blocks.map(({ whole }) => whole), usage: { ...usage, output_tokens: TOKENS.output } };
      return response.write(JSON.stringify({ ...message, ...whole, stop_reason }));
    }

    const send = openStream(response, reply.headers);
    send({ type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } });
    for (const [index, { whole, empty, deltas }] of blocks.entries()) {
      send({ type: "content_block_start", index, content_block: { ...whole, ...empty } });
      for (const delta of deltas) send({ type: "content_block_delta", index, delta });
      if (reply.stall || reply.cut) return;
      send({ type: "content_block_stop", index });
    }
    if (reply.stall || reply.cut) return;
    send({ type: "message_delta", delta: { stop_reason }, usage: { output_tokens: TOKENS.output } });
    send({ type: "message_stop" });
  },
};

function entriesOf({ content }) {
  if (typeof content === "string") return [{ prompt: content }];
  return content.flatMap((part) => {
    if (part.type === "tool_result") return { toolResult: textOf(part.content) };
    return part.type === "text" && !part.text.startsWith("<system-reminder>") ? { prompt: part.text } : [];
  });
}

function blocksOf({ id, thinking, text, tool, input }) {
  return [
    thinking && {
      whole: { type: "thinking", thinking, signature: "c2ln" },
      empty: { thinking: "", signature: "" },
      deltas: [
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature: "c2ln" },
      ],
    },
    text && {
      whole: { type: "text", text },
      empty: { text: "" },
      deltas: text.match(/.{1,40}/gsu).map((text) => ({ type: "text_delta", text })),
    },
    tool && {
      whole: { type: "tool_use", id: `toolu_${id}`, name: tool, input },
      empty: { input: {} },
      deltas: [{ type: "input_json_delta", partial_json: JSON.stringify(input) }],
    },
  ].filter(Boolean);
}

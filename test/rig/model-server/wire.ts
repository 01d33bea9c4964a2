/** What every reply costs. `input` includes `cached`. */
export const TOKENS = { input: 100, cached: 40, output: 20 };

/** Starts a stream of server-sent events, and returns the function that sends one. */
export function openStream(response, headers) {
  response.writeHead(200, { "content-type": "text/event-stream", ...headers });
  return (data) => response.write(`${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`);
}

/** The text in a message's content, which every API gives as a string or as a list of parts. */
export function textOf(content) {
  return typeof content === "string" ? content : (content ?? []).flatMap((part) => part.text ?? []).join("\n");
}

/** Sums up a conversation of `{prompt}` and `{toolResult}` entries. */
export function summarise(entries) {
  const newest = entries.findLastIndex((entry) => "prompt" in entry);
  return {
    prompt: entries[newest]?.prompt ?? "",
    history: entries.flatMap((entry) => entry.prompt ?? []).join("\n"),
    toolResults: entries.slice(newest + 1).map((entry) => entry.toolResult),
  };
}

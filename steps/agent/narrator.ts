import { isMap } from "../../engine/json.ts";
import type { Activity, StepContext } from "../../engine/step-type.ts";
import { oneLine, printable } from "../../engine/text.ts";
import type { AgentEvent, ToolCall } from "../../tools/agents/backend.ts";

const WIDTH = 120;
/** The argument that says most about a tool call, under the names that agents give it. */
const SUBJECTS = ["command", "pattern", "file_path", "filePath", "path", "query", "url", "description"];

/** Turns an agent's events into the progress display's activities and a transcript for people. */
export class Narrator {
  readonly #context: StepContext;
  #current = "";

  constructor(context: StepContext) {
    this.#context = context;
  }

  tell(event: AgentEvent): void {
    switch (event.type) {
      case "thinking":
      case "responding":
        this.#emit({ kind: event.type, text: event.type });
        if (event.text) this.#log(event.type === "thinking" ? `[thinking] ${event.text}` : event.text);
        break;
      case "tool_call":
        this.#emit({ kind: "tool_call", text: oneLine(this.#describe(event), WIDTH), tool: event.tool });
        this.#log(`[tool] ${this.#describe(event)}`);
        break;
      case "denied":
        this.#log(`[denied] ${this.#describe(event)}`);
        break;
      case "retrying":
        this.note("retrying", event.failure.message);
        break;
      case "notice":
        this.#log(`[notice] ${event.text}`);
        break;
      case "rate_limit": {
        const { status, resets_at } = event;
        if (status !== "allowed") this.#emit({ kind: "rate_limit", text: `usage limit: ${status}`, status, resets_at });
      }
    }
  }

  note(kind: string, text: string): void {
    this.#emit({ kind, text: oneLine(`${kind}: ${text}`, WIDTH) });
    this.#log(`[${kind}] ${text}`);
  }

  /** Each activity is a line in the journal, so one that changes nothing is left out. */
  #emit(activity: Activity & { text: string }): void {
    if (activity.text !== this.#current) this.#context.emit(activity);
    this.#current = activity.text;
  }

  #log(text: string): void {
    this.#context.log(`${printable(text).trimEnd()}\n`);
  }

  #describe({ tool, input }: ToolCall): string {
    const subject = isMap(input) && SUBJECTS.map((name) => input[name]).find((value) => typeof value === "string");
    return subject ? `${tool} ${subject.replaceAll(`${this.#context.cwd}/`, "")}` : tool;
  }
}

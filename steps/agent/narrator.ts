import type { Activity, StepContext } from "../../engine/step-type.ts";
import { oneLine, printable } from "../../engine/text.ts";
import type { AgentEvent } from "../../tools/agents/backend.ts";
import { describeCall } from "../../tools/agents/describe-call.ts";

const WIDTH = 120;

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
        this.#emit({
          kind: "tool_call",
          text: oneLine(describeCall(event, this.#context.cwd), WIDTH),
          tool: event.tool,
        });
        this.#log(`[tool] ${describeCall(event, this.#context.cwd)}`);
        break;
      case "denied":
        this.#log(`[denied] ${describeCall(event, this.#context.cwd)}`);
        break;
      case "retrying":
        this.note("retrying", event.failure.message);
        break;
      case "notice":
        this.#log(`[notice] ${event.text}`);
        break;
      case "rate_limit": {
        const { status } = event.limit;
        if (status && status !== "allowed")
          this.#emit({ kind: "rate_limit", text: `usage limit: ${status}`, ...event.limit });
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
}

import { mapValues } from "../../engine/json.ts";
import { defineStep } from "../../engine/step-type.ts";
import { closed, described, flag, text } from "../../tools/schema.ts";
import { findSession } from "../../tools/terminals/detect.ts";
import { checkSession, paneName, target } from "./schema.ts";

export default defineStep({
  name: "terminal.status",
  description: "Shows how a session's work is going: in cmux's sidebar, or in tmux's status line.",
  input: closed(
    {
      ...target,
      status: {
        type: "object",
        propertyNames: paneName,
        additionalProperties: { type: ["string", "number", "boolean", "null"] },
        description: "Entries to set. An empty one is removed, and those not named stay.",
      },
      progress: { type: "number", minimum: 0, maximum: 1, description: "From 0 to 1." },
      label: text("Goes with `progress`."),
      log: text("A line for the sidebar's log, which only cmux has."),
      notify: described("A notification.", closed({ title: text("Its title."), body: text("Its text.") }, ["body"])),
    },
    ["backend", "status", "progress", "label", "log", "notify"],
  ),
  output: closed({ shown: flag("False if there is no such session.") }),
  check: checkSession,

  async run(input, context) {
    const session = await findSession(context, input);
    await session?.show({ ...input, status: mapValues(input.status ?? {}, (value) => String(value ?? "")) });
    return { shown: session !== null };
  },
});

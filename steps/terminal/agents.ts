import { defineStep } from "../../engine/step-type.ts";
import { closed, texts } from "../../tools/schema.ts";
import { AGENT_STATES, agentStates } from "../../tools/terminals/agents/states.ts";

export default defineStep({
  name: "terminal.agents",
  description: "Tells what the agent that flow started in each of these sessions is doing.",
  input: closed({ sessions: texts("The names of the sessions.") }),
  output: closed({
    states: {
      type: "object",
      additionalProperties: { type: "string", enum: AGENT_STATES },
      description: "By session: `idle`, `busy`, `dialog` or `absent`.",
    },
  }),

  async run({ sessions }, context) {
    return { states: await agentStates(context, sessions) };
  },
});

import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { oneLine } from "../../engine/text.ts";
import { closed, text } from "../../tools/schema.ts";
import { Job } from "../../tools/terminals/jobs/job.ts";
import { sendOnce } from "../../tools/terminals/once.ts";
import { beside, checkSession, job, outcome, pane, screen, sessionFields, target } from "./schema.ts";

export default defineStep({
  name: "terminal.run",
  description: "Starts a command in a session, which it creates if need be. It ends once the command has started.",
  input: closed({ ...target, command: text("A script for bash."), pane, beside }, ["backend", "pane", "beside"]),
  output: closed({ outcome, job, screen, ...sessionFields }, ["screen"]),
  check: checkSession,

  run(input, context) {
    const { session, command, pane } = input;
    if (!command.trim()) throw invalidInput("The command is empty. Say what to run.");
    return sendOnce(context, input, async ({ site, earlier, announce }) => {
      if (earlier) return earlier;
      const ticket = { job: Job.create({ session, title: `"${oneLine(command, 60)}"` }), after: 0 };
      announce(ticket);
      await site.start(ticket.job, { command, isCaptured: true }, context, pane);
      return ticket;
    });
  },
});

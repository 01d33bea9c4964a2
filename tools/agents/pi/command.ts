import { join } from "node:path";
import { type Backend, option, withoutCommand } from "../backend.ts";
import { refuseIfPresent } from "../checkout.ts";
import { INSTALL_COMMANDS } from "../installed.ts";
import { piModels } from "./models.ts";
import { piReader } from "./reader.ts";

const READ_ONLY = [
  ...["--tools", "read,grep,find,ls"],
  ...["--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files"],
];

export const pi: Backend = {
  // It prints nothing while a quiet command runs.
  idleTimeout: "10m",
  reportsCost: true,
  // From another folder it asks a question, and takes the prompt for the reply.
  pinsSessions: true,
  advice: {
    not_installed: `Install it with: ${INSTALL_COMMANDS.pi}`,
    not_logged_in: 'Start pi and type "/login", or set your provider\'s API key.',
  },

  command({ prompt, instructions, model, access, session, cwd }) {
    // Settings can name packages to install, and the command that installs them.
    if (access === "read") refuseIfPresent("pi", [join(cwd, ".pi/settings.json")]);
    return {
      file: "pi",
      args: [
        ...["--print", "--mode", "json"],
        ...(access === "read" ? READ_ONLY : []),
        ...option("--model", model.name),
        ...option("--thinking", model.effort === "max" ? "xhigh" : model.effort),
        ...option("--append-system-prompt", instructions),
        ...option("--session", session),
      ],
      stdin: withoutCommand(prompt),
    };
  },

  reader: piReader,
  models: piModels,
};

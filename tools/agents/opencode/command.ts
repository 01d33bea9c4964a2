import { join } from "node:path";
import { invalidInput } from "../../../engine/errors.ts";
import type { Fields } from "../../../engine/json.ts";
import { type Backend, option, type Turn } from "../backend.ts";
import { checkoutFolders, refuseIfPresent } from "../checkout.ts";
import { INSTALL_COMMANDS } from "../installed.ts";
import { parseLine } from "../json-lines.ts";
import { opencodeReader } from "./reader.ts";

const PROJECT_FILES = [".opencode", "opencode.json", "opencode.jsonc"];
const READER = "flow-read";
const READ_ONLY = { "*": "deny", read: "allow", grep: "allow", glob: "allow", external_directory: "allow" };

export const opencode: Backend = {
  // It prints nothing while it thinks, retries or runs a command.
  idleTimeout: "10m",
  reportsCost: true,
  // From another folder it silently works in the first one.
  pinsSessions: true,
  advice: {
    not_installed: `Install it with: ${INSTALL_COMMANDS.opencode}`,
    not_logged_in: 'Run "opencode auth login", or set your provider\'s API key.',
  },

  command(turn) {
    const { model, access, session, cwd } = turn;
    return {
      file: "opencode",
      args: [
        // Without a title it pays a model to write one.
        ...["run", "--format", "json", "--thinking", "--title", "flow"],
        ...{ read: ["--agent", READER], write: [], full: ["--auto"] }[access],
        ...option("--model", model.name),
        ...option("--variant", model.effort),
        ...option("--session", session),
      ],
      // It works in $PWD, not in the directory of its process.
      env: { PWD: cwd, ...(access === "read" && readOnlyEnvironment(turn)) },
    };
  },

  reader: opencodeReader,
};

function readOnlyEnvironment({ cwd, env }: Turn): Record<string, string> {
  // No flag or variable keeps it from loading a checkout's plugins.
  const folders = checkoutFolders(cwd).filter((folder) => folder !== env.HOME);
  const paths = folders.flatMap((folder) => PROJECT_FILES.map((name) => join(folder, name)));
  refuseIfPresent("opencode", paths);

  const config = parseLine(env.OPENCODE_CONFIG_CONTENT || "{}");
  if (!config)
    throw invalidInput("flow adds to OPENCODE_CONFIG_CONTENT, so that variable must be a plain JSON object.");

  // An agent of flow's own, because the user's rules for their agents outrank any general rule.
  const agent = { ...(config.agent as Fields), [READER]: { mode: "primary", permission: READ_ONLY } };
  return {
    // Language servers load the checkout's own tools.
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, agent, lsp: false }),
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
  };
}

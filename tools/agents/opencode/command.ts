import { writeFile } from "node:fs/promises";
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

  async command(turn) {
    const { model, access, session, cwd } = turn;
    if (access === "read") refuseProjectFiles(turn);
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
      env: {
        // It works in $PWD, not in the directory of its process.
        PWD: cwd,
        OPENCODE_CONFIG_CONTENT: await configure(turn),
        ...(access === "read" && { OPENCODE_DISABLE_PROJECT_CONFIG: "1" }),
      },
    };
  },

  reader: opencodeReader,

  models: {
    command: { file: "opencode", args: ["models"] },
    read: (stdout) => (stdout.match(/^\S+\/\S+$/gm) ?? []).map((name) => ({ name, description: "", efforts: null })),
  },
};

function refuseProjectFiles({ cwd, env }: Turn): void {
  // No flag or variable keeps it from loading a checkout's plugins.
  const folders = checkoutFolders(cwd).filter((folder) => folder !== env.HOME);
  const paths = folders.flatMap((folder) => PROJECT_FILES.map((name) => join(folder, name)));
  refuseIfPresent("opencode", paths);
}

/** The user's `OPENCODE_CONFIG_CONTENT`, with what this turn adds to it. */
async function configure({ access, instructions, env, folder }: Turn): Promise<string | undefined> {
  if (access !== "read" && !instructions) return env.OPENCODE_CONFIG_CONTENT;
  const config = parseLine(env.OPENCODE_CONFIG_CONTENT || "{}");
  if (!config) {
    throw invalidInput("flow adds to OPENCODE_CONFIG_CONTENT, so that variable must be a plain JSON object.");
  }
  if (instructions) {
    const file = join(folder, "instructions.md");
    await writeFile(file, instructions);
    config.instructions = [config.instructions ?? [], file].flat();
  }
  if (access === "read") {
    // An agent of flow's own, because the user's rules for their agents outrank any general rule.
    config.agent = { ...(config.agent as Fields), [READER]: { mode: "primary", permission: READ_ONLY } };
    // Language servers load the checkout's own tools.
    config.lsp = false;
  }
  return JSON.stringify(config);
}

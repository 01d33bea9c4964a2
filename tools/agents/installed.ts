import which from "which";
import type { Config } from "../../engine/config.ts";
import { BUILT_IN_BACKENDS, type BuiltInBackend } from "./model.ts";

export const INSTALL_COMMANDS: Record<BuiltInBackend, string> = {
  claude: "npm install -g @anthropic-ai/claude-code",
  codex: "npm install -g @openai/codex",
  pi: "npm install -g @earendil-works/pi-coding-agent",
  opencode: "npm install -g opencode-ai",
};

/** The backends whose program is on this environment's PATH: the built-in ones by preference, then the config's. */
export function installedBackends(env: Record<string, string>, configured: Config["backends"] = {}): string[] {
  return backendNames(configured).filter((name) =>
    which.sync(configured[name]?.command[0] ?? name, { path: env.PATH || "/usr/bin:/bin", nothrow: true }),
  );
}

export function backendNames(configured: Config["backends"]): string[] {
  return [...new Set([...BUILT_IN_BACKENDS, ...Object.keys(configured)])];
}

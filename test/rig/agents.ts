import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startModelServer } from "./model-server.ts";
import { findProgram } from "./programs.ts";

const KEY = "dummy-key-for-the-scripted-server";

/**
 * Installs real agent CLIs in a sandbox and points them at a scripted model, which it returns.
 * `startModelServer` describes `script`. Use it inside `testWith(...names)`.
 */
export async function withAgents(box, script, names = ["claude", "codex"]) {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  for (const name of names) {
    box.link(name, findProgram(name));
    Object.assign(box.env, SET_UP[name](box, server.url));
  }
  return server;
}

/** Each writes the CLI's user configuration and returns its environment. */
const SET_UP = {
  claude: (_box, url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
  }),

  codex(box, url) {
    const config = `
      model_provider = "scripted"
      check_for_update_on_startup = false
      analytics.enabled = false
      features.plugins = false

      [model_providers.scripted]
      name = "scripted"
      base_url = "${url}/v1"
      env_key = "SCRIPTED_KEY"
      request_max_retries = 0
      stream_max_retries = 0
    `;
    box.write({ [join(box.home, ".codex/config.toml")]: config });
    return { SCRIPTED_KEY: KEY };
  },
};

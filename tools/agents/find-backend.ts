import type { Config } from "../../engine/config.ts";
import { invalidInput } from "../../engine/errors.ts";
import { suggest } from "../../engine/text.ts";
import type { Backend } from "./backend.ts";
import { claude } from "./claude/command.ts";
import { codex } from "./codex/command.ts";
import { configuredBackend } from "./configured.ts";
import { backendNames } from "./installed.ts";
import type { BuiltInBackend } from "./model.ts";
import { opencode } from "./opencode/command.ts";
import { pi } from "./pi/command.ts";

const BUILT_IN: Record<BuiltInBackend, Backend> = { claude, codex, pi, opencode };

/** The config's backend of that name, else the built-in one. */
export function findBackend(name: string, configured: Config["backends"]): Backend {
  const known = backendNames(configured);
  if (!known.includes(name)) {
    throw invalidInput(
      `Unknown backend "${name}". ${suggest(name, known)} ` +
        `A model's name follows its backend, as in claude/sonnet; other programs go under "backends" in config.yaml.`,
    );
  }
  const entry = configured[name];
  return entry ? configuredBackend(name, entry.command) : BUILT_IN[name as BuiltInBackend];
}

import { invalidInput, messageOf } from "../../../engine/errors.ts";
import type { StepContext } from "../../../engine/step-type.ts";
import { suggest } from "../../../engine/text.ts";
import { loadYamlFile } from "../../../engine/yaml/load.ts";
import { backendNames } from "../../../tools/agents/installed.ts";
import { parseModel } from "../../../tools/agents/model.ts";
import { type Profile, profileSchema } from "../profile-schema.ts";

const EXTENSION = /\.ya?ml$/;

export async function loadProfile(name: string, context: StepContext): Promise<Profile> {
  const files = context.list("profiles").filter((file) => EXTENSION.test(file));
  // Of the two spellings, .yml can only be a user's own.
  const file = [`${name}.yml`, `${name}.yaml`, name].find((spelling) => files.includes(spelling));
  const path = file && context.find(`profiles/${file}`);
  if (!path) {
    const known = ["auto", ...files.map((each) => each.replace(EXTENSION, ""))];
    throw invalidInput(`Unknown profile "${name}". ${suggest(name, known)}`);
  }

  const profile = (await loadYamlFile(path, profileSchema)) as Profile;
  const faults = [...rosterFaults(profile), ...modelFaults(profile, backendNames(context.config.backends))];
  if (faults.length > 0) throw invalidInput(faults.map((fault) => `${path}: ${fault}`).join("\n"));
  return profile;
}

function* rosterFaults({ agents }: Profile): Iterable<string> {
  for (const [at, { name, lenses, command, check, model }] of agents.entries()) {
    if ([lenses, command, check].filter(Boolean).length !== 1) {
      yield `Give "${name}" exactly one of lenses, command and check.`;
    } else if (model && !lenses) yield `"${name}" is a tool, so it takes no model.`;
    if (agents.findIndex((other) => other.name === name) < at) yield `Two entries are named "${name}". Rename one.`;
  }
}

function* modelFaults({ model, agents, stages }: Profile, backends: string[]): Iterable<string> {
  for (const named of [model, ...agents.map((agent) => agent.model), stages?.synthesize, stages?.verify].flat()) {
    if (typeof named !== "string") continue;
    try {
      const { backend } = parseModel(named);
      if (!backends.includes(backend)) yield `Unknown backend "${backend}". ${suggest(backend, backends)}`;
    } catch (error) {
      yield messageOf(error);
    }
  }
}

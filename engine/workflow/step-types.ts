import { displayPath } from "../diagnostics.ts";
import { FlowError, messageOf } from "../errors.ts";
import { isMap } from "../json.ts";
import type { Source } from "../source.ts";
import { defineStep, type StepType } from "../step-type.ts";
import { suggest } from "../text.ts";
import type { Setup } from "./setup.ts";

const PLUGIN = /(?<!\.d|\.test)\.(mjs|ts)$/;
const KEYS = ["name", "description", "input", "output", "effects", "spends", "timeout", "outputFor", "check", "run"];

export function stepTypeNames(setup: Setup): string[] {
  const files = setup.sources.list("steps").filter((file) => PLUGIN.test(file));
  const plugins = files.map((file) => file.replace(PLUGIN, "")).filter((name) => findPlugin(name, setup));
  return [...new Set([...Object.keys(setup.builtInSteps), ...plugins])].sort();
}

/** The shipped layer's `steps/` is flow's own source, so it is never searched. */
export function findPlugin(name: string, { sources }: Setup): string | null {
  const candidates = /^[\w-]+(\.[\w-]+)*$/.test(name) ? sources.inLayers(`steps/${name}.mjs`, `steps/${name}.ts`) : [];
  return sources.first(candidates.filter((path) => sources.layerOf(path)?.name !== "shipped"));
}

export async function loadStepType(name: string, setup: Setup): Promise<StepType> {
  const plugin = findPlugin(name, setup);
  if (plugin) return loadPlugin(setup.sources.read(plugin));
  const builtIn = Object.hasOwn(setup.builtInSteps, name) ? await setup.builtInSteps[name]?.() : undefined;
  if (builtIn) return builtIn.default;
  throw new FlowError("invalid_workflow", `Unknown step type "${name}". ${suggest(name, stepTypeNames(setup))}`);
}

/** It is evaluated from its text, which on resume is the run's copy, as if it stood at its own path. */
async function loadPlugin({ path, text }: Source): Promise<StepType> {
  try {
    const { createJiti } = await import("jiti");
    const jiti = createJiti(path, { fsCache: false, moduleCache: false, virtualModules: { flowmux: { defineStep } } });
    const loaded = await jiti.evalModule(text, { filename: path, async: true, forceTranspile: true });
    return toStepType(isMap(loaded) && Object.hasOwn(loaded, "default") ? loaded.default : undefined);
  } catch (thrown) {
    const reason = messageOf(thrown).split("\nRequire stack")[0];
    throw new FlowError("invalid_workflow", `The plugin ${displayPath(path)} cannot be loaded: ${reason}`);
  }
}

function toStepType(exported: unknown): StepType {
  if (!isMap(exported) || typeof exported.run !== "function") {
    throw new Error("its default export must be {name, description, input, output, run}.");
  }
  const unknown = Object.keys(exported).find((key) => !KEYS.includes(key));
  if (unknown) throw new Error(`it has the unknown key "${unknown}". ${suggest(unknown, KEYS)}`);
  const missing = ["input", "output"].find((key) => !isMap(exported[key]));
  if (missing) throw new Error(`its "${missing}" must be a JSON Schema, such as {type: "object"}.`);
  return exported as unknown as StepType;
}

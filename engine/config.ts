import type { Place } from "./diagnostics.ts";
import { type Fields, isMap, type Pointer, type Schema } from "./json.ts";
import type { Sources } from "./sources.ts";
import { copyEntry } from "./yaml/as-typed.ts";
import { loadYaml } from "./yaml/load.ts";

export interface Config {
  inputs: Record<string, Fields>;
  project: Fields;
  backends: Record<string, { command: string[] }>;
  agents: Record<string, RosterEntry | null>;
}

export interface RosterEntry {
  model?: string;
  access?: "read" | "write" | "full";
  instructions?: string;
  workspace?: string;
}

/** It names a folder, also where those ignore case. */
export const AGENT_NAME = /^[a-z][a-z0-9_-]{0,39}$/;

export const configSchema: Schema = {
  title: "flow config",
  type: "object",
  additionalProperties: false,
  properties: {
    inputs: {
      description: "Default inputs, per workflow. They also apply when it runs as a sub-workflow.",
      type: ["object", "null"],
      additionalProperties: { type: ["object", "null"] },
    },
    project: {
      description: "How to install, test and run this project. Workflows read it as `project`.",
      type: ["object", "null"],
    },
    backends: {
      description: "Further agent backends: programs that read a prompt on standard input and print an answer.",
      type: ["object", "null"],
      additionalProperties: {
        type: "object",
        additionalProperties: false,
        required: ["command"],
        properties: { command: { type: "array", minItems: 1, items: { type: "string" } } },
      },
    },
    agents: {
      description: "Named agents. Each keeps its conversation between messages.",
      type: ["object", "null"],
      propertyNames: { pattern: AGENT_NAME.source, "x-expects": "a name in lower case, such as adam or api-owner" },
      additionalProperties: {
        type: ["object", "null"],
        additionalProperties: false,
        properties: {
          model: { description: "backend[/model][:effort]. By default, claude.", type: "string" },
          access: { description: "What it may do. By default, read.", enum: ["read", "write", "full"] },
          instructions: { description: "What it is always told.", type: "string", maxLength: 20_000 },
          workspace: {
            description: "Where it works, from the project's folder. By default, a folder of its own.",
            type: "string",
          },
        },
      },
    },
  },
};

/** One value of the config, and where it was set. */
export interface Setting {
  key: string;
  value: unknown;
  place: Place;
}

/** Merges every layer's `config.yaml`, key by key. */
export async function loadConfig(sources: Sources): Promise<{ config: Config; settings: Map<string, Setting> }> {
  const config = { inputs: {}, project: {}, backends: {}, agents: {} };
  const settings = new Map<string, Setting>();
  for (const path of sources.all(sources.inLayers("config.yaml")).reverse()) {
    const source = sources.read(path);
    const merge = (from: Fields, into: Fields, parents: Pointer): void => {
      for (const [name, value] of Object.entries(from)) {
        const pointer = [...parents, name];
        if (pointer.length < (pointer[0] === "inputs" ? 3 : 2)) {
          if (!Object.hasOwn(into, name)) copyEntry({ [name]: {} }, into, name);
          if (isMap(value)) merge(value, into[name] as Fields, pointer);
        } else {
          copyEntry(from, into, name);
          settings.set(pointer.join("."), { key: pointer.join("."), value, place: { source, pointer } });
        }
      }
    };
    merge((await loadYaml(source.text, path, configSchema)) as Fields, config, []);
  }
  return { config, settings };
}

import type { Config } from "../../engine/config.ts";
import { toMilliseconds } from "../../engine/duration.ts";
import { messageOf } from "../../engine/errors.ts";
import { findBackend } from "../../tools/agents/find-backend.ts";
import { parseModel } from "../../tools/agents/model.ts";
import { findModelOf } from "../../tools/agents/named/roster.ts";
import type { Input } from "./request.ts";

interface Fault {
  key: string;
  message: string;
}

/** Faults in the values that are known before the run. */
export function findFaults(values: Partial<Input>, { config }: { config: Config }): Fault[] {
  const { agent, model, idle_timeout } = values;
  const models = [model].flat().filter((text) => typeof text === "string");
  return [
    ...models.flatMap((text) => faultOf("model", () => findBackend(parseModel(text).backend, config.backends))),
    ...(idle_timeout === undefined ? [] : faultOf("idle_timeout", () => toMilliseconds(idle_timeout))),
    ...(agent === undefined ? [] : faultOf("agent", () => findModelOf(agent, config))),
    ...misplacedKeys(values),
  ];
}

export function misplacedKeys(values: Partial<Input>): Fault[] {
  if (!("agent" in values) && values.from !== undefined) return [{ key: "from", message: '"from" needs "agent".' }];
  return (["model", "session"] as const)
    .filter((key) => values.agent !== undefined && values[key] !== undefined)
    .map((key) => ({ key, message: `A named agent has its own ${key}. Leave out either "${key}" or "agent".` }));
}

function faultOf(key: string, read: () => unknown): Fault[] {
  try {
    read();
    return [];
  } catch (thrown) {
    return [{ key, message: messageOf(thrown) }];
  }
}

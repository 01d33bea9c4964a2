import { fileURLToPath } from "node:url";
import type { Exec } from "../../../engine/process/exec.ts";
import { type Outbox, openOutbox } from "../../../tools/agents/named/outbox.ts";

/** Every part of the bundle lies beside the command. */
const FLOW = fileURLToPath(new URL("flow.cjs", import.meta.url));

/** Runs `flow send` for what an agent leaves in its outbox, and nothing else: the agent picks no flag of its own. */
export function startRelay(exec: Exec): Outbox {
  const ended = new AbortController();
  const outbox = openOutbox(({ agent, text, action, wait, json }) => {
    const flags = [
      wait ? "--wait" : "--no-wait",
      ...(json ? ["--json"] : []),
      ...(action === "close" || action === "reopen" ? [`--${action}-thread`] : []),
    ];
    const stdin = typeof text === "string" ? text : undefined;
    const args = [FLOW, "send", ...flags, "--", String(agent), ...(stdin === undefined ? [] : ["-"])];
    return exec(process.execPath, args, {
      stdin,
      env: { FLOW_AGENT_OUTBOX: undefined },
      signal: ended.signal,
      raw: true,
    });
  });
  return {
    dir: outbox.dir,
    close() {
      ended.abort();
      outbox.close();
    },
  };
}

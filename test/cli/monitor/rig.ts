import { join } from "node:path";
import { expect } from "vitest";
import { PATIENCE, startTmux } from "../../rig/tmux.ts";

/** Runs a command in a terminal of a private tmux server. Once it ends, the terminal says `exit code N`. */
export function openTerminal(box, command = "flow monitor", { columns = 100, rows = 24 } = {}) {
  const { run } = startTmux(box, ["-S", join(box.root, "tmux")]);
  const script = `echo before; ${command}; echo exit code $?; exec cat`;
  run("new-session", "-d", "-s", "monitor", "-x", `${columns}`, "-y", `${rows}`, "sh", "-c", script);

  const tmux = (verb, ...args) => run(verb, "-t", "=monitor:", ...args);
  const screen = (...flags) => tmux("capture-pane", "-p", ...flags);
  return {
    tmux,
    screen,
    press: (...keys) => tmux("send-keys", ...keys),
    shows: (content) => expect.poll(screen, PATIENCE).toMatch(content),
  };
}

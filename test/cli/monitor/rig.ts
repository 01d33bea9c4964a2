import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { PATIENCE } from "../../hub/rig.ts";
import { findProgram } from "../../rig/programs.ts";

/** Runs a command in a terminal of a private tmux server. Once it ends, the terminal says `exit code N`. */
export function openTerminal(box, command = "flow monitor", { columns = 100, rows = 24 } = {}) {
  const common = ["-u", "-S", join(box.root, "tmux"), "-f", "/dev/null"];
  const tmux = (...args) =>
    execFileSync(findProgram("tmux"), [...common, ...args], { cwd: box.dir, env: box.env, encoding: "utf8" });
  const script = `echo before; ${command}; echo exit code $?; exec cat`;
  tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "sh", "-c", script);
  onTestFinished(() => void tmux("kill-server"));

  const screen = (...flags) => tmux("capture-pane", "-p", ...flags);
  return {
    tmux,
    screen,
    press: (...keys) => tmux("send-keys", ...keys),
    shows: (content) => expect.poll(screen, PATIENCE).toMatch(content),
  };
}

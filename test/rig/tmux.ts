import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { findProgram } from "./programs.ts";

export const PATIENCE = { timeout: 60_000, interval: 50 };

/**
 * Starts a tmux server on a socket of the sandbox's own, where flow finds it. It has one session, `home`.
 * Panes begin with the sandbox's environment as it is now. Use it inside `testWith("tmux")`.
 */
export function withTmux(box) {
  box.env.TMUX_TMPDIR = box.env.TMPDIR;
  if (!box.exists("../bin/tmux")) box.link("tmux", findProgram("tmux"));
  return startTmux(box, []);
}

/** With `["-S", socket]`, a server that flow does not find: one for a stand-in to keep its terminals in. */
export function startTmux(box, flags) {
  const options = { cwd: box.dir, env: box.env, encoding: "utf8", stdio: "pipe" };
  const run = (...args) => execFileSync(findProgram("tmux"), ["-u", ...flags, ...args], options).trimEnd();
  // Without this file, zsh opens with a questionnaire.
  box.write({ [join(box.home, ".zshrc")]: "" });
  run("-f", "/dev/null", "new-session", "-d", "-s", "home", "cat");
  const socket = run("display-message", "-p", "#{socket_path}");
  onTestFinished(() => spawnSync(findProgram("tmux"), ["-S", socket, "kill-server"]));

  const screen = (target) => run("capture-pane", "-p", "-J", "-t", toTarget(target)).replace(/ +$/gm, "");
  return {
    run,
    socket,
    /** `target` is a session's name, which means its active pane, or a pane's id. */
    screen,
    shows: (target, pattern) => expect.poll(() => screen(target), PATIENCE).toMatch(pattern),
    keys: (target, ...keys) => run("send-keys", "-t", toTarget(target), ...keys),
    ask: (target, format) => run("display-message", "-p", "-t", toTarget(target), format),
    sessions: () => run("list-sessions", "-F", "#{session_name}").split("\n"),
    /** A session's pane ids, by flow's names for them. */
    panes(session) {
      const lines = run("list-panes", "-s", "-t", toTarget(session), "-F", "#{pane_id} #{pane_start_command}").split(
        "\n",
      );
      return Object.fromEntries(lines.map((line) => [/[\w-]*$/.exec(line)[0], line.split(" ")[0]]));
    },
  };
}

function toTarget(target) {
  return target.startsWith("%") ? target : `=${target}:`;
}

/** Settles what claude and codex ask on their first run, and makes them trust these folders. Call it after `withAgents`. */
export function skipAgentGates(box, trusted = [box.dir]) {
  const claude = {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    customApiKeyResponses: { approved: [box.env.ANTHROPIC_API_KEY?.slice(-20) ?? ""], rejected: [] },
    projects: Object.fromEntries(trusted.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
  };
  // Its default mode asks the model's server to judge each action, which the scripted one cannot.
  const settings = { permissions: { defaultMode: "acceptEdits" } };
  box.write({
    [join(box.home, ".claude.json")]: JSON.stringify(claude),
    [join(box.home, ".claude/settings.json")]: JSON.stringify(settings),
  });
  const codex = join(box.home, ".codex/config.toml");
  const projects = trusted.map((folder) => `\n[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`);
  if (box.exists(codex)) box.write({ [codex]: box.read(codex) + projects.join("") });
}

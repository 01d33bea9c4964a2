#!/usr/bin/env node
// Stands in for zmx. It refuses any command or flag that it does not know the real one to have.
// Its sessions are real terminals that outlive their clients: those of a private tmux server.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";

const MAX_NAME = 40;
const { TMUX: _, ...env } = process.env;
const [command, name = "", ...rest] = process.argv.slice(2);
const session = `${env.ZMX_SESSION_PREFIX ?? ""}${name}`;
const target = ["-t", `=${session}:`];

function tmux(args, options) {
  return spawnSync("tmux", ["-u", "-S", join(env.ZMX_DIR, "stand-in"), ...args], { env, encoding: "utf8", ...options });
}

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function allow(words, known) {
  for (const word of words) if (!known.includes(word)) fail(`unknown argument: ${word}`);
}

function print({ status, stdout }) {
  if (status !== 0) fail(`session "${session}" does not exist`);
  process.stdout.write(stdout);
}

if (command === "list") {
  allow([name, ...rest], ["", "--short"]);
  const names = tmux(["list-sessions", "-F", "#S"]).stdout.split("\n");
  for (const each of names.filter((each) => each && each !== "home")) console.log(name ? each : `name=${each}`);
} else if (!/^[^/-][^/]*$/.test(name) || session.length > MAX_NAME) fail(`not a session's name: "${name}"`);
else if (command === "attach") {
  if (env.ZMX_SESSION) fail("this would switch the terminal of the session that ZMX_SESSION names");
  if (!process.stdin.isTTY) fail("attach needs a terminal");
  // The command is for a new session only, and gets the environment of the client that creates it.
  const variables = Object.entries({ ...env, ZMX_SESSION: session }).flatMap((entry) => ["-e", entry.join("=")]);
  const attach = ["new-session", "-A", "-s", session, ...variables, ...rest, ";", "set-option", "status", "off"];
  process.exit(tmux(attach, { stdio: "inherit" }).status);
} else if (command === "history") {
  allow(rest, ["--vt", "--html"]);
  print(tmux(["capture-pane", "-p", "-S", "-", ...target]));
} else if (command === "send") {
  const input = rest.length > 0 ? rest.join(" ") : fs.readFileSync(0);
  print(tmux(["load-buffer", "-", ";", "paste-buffer", "-dr", ...target], { input }));
} else if (command === "kill") {
  allow(rest, ["--force"]);
  tmux(["kill-session", ...target]);
} else fail(`unknown command: ${command}`);

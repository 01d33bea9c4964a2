import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { findProgram } from "./programs.ts";
import { startTmux } from "./tmux.ts";

/** Puts zmx on a sandbox's PATH, with sessions of its own: the real one if it is installed, else a stand-in. */
export function withZmx(box) {
  const real = findProgram("zmx");
  box.env.ZMX_DIR = join(box.root, "zmx");
  fs.mkdirSync(box.env.ZMX_DIR);
  box.link("zmx", real ?? join(import.meta.dirname, "zmx-process.mjs"));
  if (!real) startTmux(box, ["-S", join(box.env.ZMX_DIR, "stand-in")]);

  const run = (...args) => execFileSync(join(box.bin, "zmx"), args, { env: box.env, encoding: "utf8", stdio: "pipe" });
  const sessions = () => run("list", "--short").split("\n").filter(Boolean);
  if (real) onTestFinished(() => sessions().forEach((name) => void run("kill", name)));
  return { run, sessions };
}

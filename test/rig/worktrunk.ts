import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findProgram } from "./programs.ts";

/** Installs `wt` in a sandbox: the real one where there is one, and otherwise its stand-in. Returns a way to run it. */
export function withWorktrunk(box, { schema } = {}) {
  box.link("wt", findProgram("wt") ?? join(import.meta.dirname, "wt-stand-in.mjs"));
  if (schema) box.write({ [join(box.home, ".config/worktrunk/config.toml")]: `[list]\njson-schema = ${schema}\n` });
  return (...args) => execFileSync("wt", args, { cwd: box.dir, env: box.env, encoding: "utf8", stdio: "pipe" });
}

#!/usr/bin/env node
// dist/flow.cjs. Start-up is paid on every call, and most of it is compiling. So the command is one script, which V8
// loads as the bytecode that the build saved. Another version of Node ignores that, and compiles as usual.
// It is built as CommonJS, which spares Node the start of its module loader.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { LONG_LIVED_COMMANDS } from "./long-lived.ts";

const url = pathToFileURL(__filename).href;
const read = (name: string): Buffer => readFileSync(new URL(name, url));

/** The build runs some workflows through it, and saves what has been compiled by then. */
export let script: Script | undefined;

if (LONG_LIVED_COMMANDS.includes(process.argv[2] ?? "")) {
  void import(new URL("main.js", url).href);
} else {
  script = new Script(read("command.js").toString("latin1"), { filename: "flow", cachedData: read("command.cache") });
  script.runInThisContext()(require, url);
}

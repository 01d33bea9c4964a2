#!/usr/bin/env node
// dist/flow.js. Start-up is paid on every call, and most of it is compiling. So the command is one script, which V8
// loads as the bytecode that the build saved. Another version of Node ignores that, and compiles as usual.
import { createRequire } from "node:module";
import { Script } from "node:vm";
import { LONG_LIVED_COMMANDS } from "./long-lived.ts";

const require = createRequire(import.meta.url);
// Importing node:fs as a module would load all of its parts.
const { readFileSync }: typeof import("node:fs") = require("node:fs");
const read = (name: string): Buffer => readFileSync(new URL(name, import.meta.url));

/** The build runs some workflows through it, and saves what has been compiled by then. */
export let script: Script | undefined;

if (LONG_LIVED_COMMANDS.includes(process.argv[2] ?? "")) {
  await import(new URL("main.js", import.meta.url).href);
} else {
  script = new Script(read("command.js").toString("latin1"), { filename: "flow", cachedData: read("command.cache") });
  script.runInThisContext()(require, import.meta.url);
}

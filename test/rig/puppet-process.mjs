#!/usr/bin/env node
// puppet NAME [--stubborn] [--escape]. A stubborn one ignores polite signals; one that escapes leaves its process group.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const [self, name, ...flags] = process.argv.slice(1);

if (flags.includes("--escape")) {
  const rest = flags.filter((flag) => flag !== "--escape");
  spawn(process.execPath, [self, name, ...rest], { detached: true, stdio: "inherit" }).unref();
} else {
  if (flags.includes("--stubborn")) for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => {});
  const test = connect(process.env.PUPPET_SOCKET);
  test.write(`${JSON.stringify({ name, pid: process.pid })}\n`);
  for await (const line of createInterface(test)) {
    const { text, code } = JSON.parse(line);
    writeSync(1, text);
    if (code !== undefined) process.exit(code);
  }
}

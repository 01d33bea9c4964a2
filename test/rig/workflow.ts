import { sandbox } from "./sandbox.ts";

/** A sandbox whose project has this as `w.yaml`. `log NAME` in a step notes that it ran, and `box.ran()` lists those. */
export function withWorkflow(yaml, files = {}) {
  const box = sandbox({ "w.yaml": dedent(yaml) });
  box.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, dedent(text)])));
  box.write({ "../bin/log": `#!/bin/sh\necho "$*" >> '${box.root}/ran'\n`, "../ran": "" });
  return Object.assign(box, {
    ran: () => box.read("../ran").split("\n").slice(0, -1),
    run: (...args) => box.flow(["run", "w.yaml", ...args]),
  });
}

/** The result of running a workflow once, with `exitCode`, `stderr` and `ran` beside its fields. */
export async function runYaml(yaml, files = {}, args = []) {
  const box = withWorkflow(yaml, files);
  const { json, exitCode, stderr } = await box.run(...args);
  return { ...json, exitCode, stderr, ran: box.ran() };
}

export function dedent(text) {
  const indent = /^\n( *)/.exec(text)?.[1];
  return indent === undefined ? text : text.replaceAll(`\n${indent}`, "\n").slice(1).replace(/ +$/, "");
}

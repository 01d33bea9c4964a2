// What the benchmarks share. Contenders run in alternating rounds, so that a busy machine slows them alike.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const FLOW = [process.execPath, resolve(import.meta.dirname, "../../dist/flow.cjs")];

export const folder = mkdtempSync(join(tmpdir(), "flow-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** From scratch: NODE_EXTRA_CA_CERTS, for one, slows `node -e 0` and would flatter every ratio. */
export const env = { HOME: folder, PATH: process.env.PATH, LANG: "C.UTF-8" };

export function write(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** The wall time of a command in milliseconds. */
export function time([program, ...args], options = {}) {
  const started = performance.now();
  const { status, stderr, error } = spawnSync(program, args, {
    cwd: folder,
    stdio: ["ignore", "ignore", "pipe"],
    maxBuffer: 2 ** 28,
    ...options,
    env: { ...env, ...options.env },
  });
  if (status !== 0) throw error ?? new Error(`${program} ${args.join(" ")} exited with ${status}:\n${stderr}`);
  return performance.now() - started;
}

/** Each contender's median, by name. A contender is a command, or a function that gives a figure. */
export function alternate(rounds, contenders) {
  const figures = Object.keys(contenders).map((name) => [name, []]);
  for (let round = 0; round < rounds; round++) {
    for (const [name, taken] of figures) {
      taken.push(Array.isArray(contenders[name]) ? time(contenders[name]) : contenders[name]());
    }
  }
  return Object.fromEntries(figures.map(([name, taken]) => [name, taken.sort((a, b) => a - b)[taken.length >> 1]]));
}

/** flow, made to note its peak memory, which `peakMegabytes` then reads. */
export const WEIGHED_FLOW = [FLOW[0], "--require", join(folder, "weigh.cjs"), FLOW[1]];
write({
  "weigh.cjs": `process.on("exit", () => require("fs").writeFileSync(__filename + ".kb", "" + process.resourceUsage().maxRSS))`,
});

export function peakMegabytes() {
  return Number(readFileSync(join(folder, "weigh.cjs.kb"), "utf8")) / 1024;
}

export function report(title, figure, { most, unit = "×", detail = "" }) {
  const verdict = most === undefined ? "" : `${figure <= most ? "within" : "OVER"} ${most}${unit}`;
  const shown = `${figure.toFixed(figure < 20 ? 2 : 0)}${unit}`;
  console.log(`${title.padEnd(50)}${shown.padStart(9)}  ${verdict.padEnd(15)}${detail}`.trimEnd());
  if (figure > most) process.exitCode = 1;
}

export function reportRatio(title, numerator, denominator, most) {
  report(title, numerator / denominator, { most, detail: `${numerator.toFixed(0)} ms / ${denominator.toFixed(0)} ms` });
}

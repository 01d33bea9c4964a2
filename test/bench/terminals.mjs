// How soon flow sees the end of a delegated command, and what it costs to wait for one.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { env, FLOW, folder, report, write } from "./measure.mjs";

const ROUNDS = 20;
const WAIT_SECONDS = 20;

const options = { cwd: folder, env: { ...env, TMUX_TMPDIR: folder, SHELL: "/bin/bash" }, encoding: "utf8" };
const args = (command) => [FLOW[1], "run", "delegate-shell", "--session", "bench", "--command", command];

/** From the command's last act to the journal's record that the wait has ended. */
function latency() {
  const { dir } = JSON.parse(spawnSync(FLOW[0], args("sleep 0.5; : > ended"), options).stdout);
  const events = readFileSync(join(dir, "journal.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  const { time, status } = events.find(({ type, path }) => type === "step.finished" && path === "wait");
  if (status !== "passed") throw new Error(`The wait ended as ${status}.`);
  return time - statSync(join(folder, "ended")).mtimeMs;
}

/** The share of one core that flow uses in the middle of a wait. It starts no process then. */
async function waitingShare() {
  write({ "cpu.cjs": 'process.on("SIGUSR2", () => console.error("cpu", JSON.stringify(process.cpuUsage())))' });
  const flow = spawn(FLOW[0], ["--require", join(folder, "cpu.cjs"), ...args("sleep 600")], options);
  const lines = createInterface(flow.stderr)[Symbol.asyncIterator]();
  const next = async (pattern) => pattern.exec((await lines.next()).value.toString()) ?? next(pattern);
  const microseconds = async () => {
    flow.kill("SIGUSR2");
    const { user, system } = JSON.parse((await next(/^cpu (.*)/))[1]);
    return user + system;
  };
  await next(/waiting for/);
  // Node collects its start-up garbage about eight seconds in.
  await delay(10_000);
  const before = await microseconds();
  await delay(WAIT_SECONDS * 1000);
  const used = (await microseconds()) - before;
  flow.kill("SIGINT");
  await once(flow, "close");
  return used / 1e6 / WAIT_SECONDS;
}

execFileSync("tmux", ["-f", "/dev/null", "new-session", "-d"], options);
try {
  const latencies = Array.from({ length: ROUNDS }, latency).sort((a, b) => a - b);
  const detail = `the slowest of ${ROUNDS} took ${latencies.at(-1).toFixed(0)} ms`;
  report("Seeing a delegated command's end", latencies[ROUNDS >> 1], { most: 200, unit: " ms", detail });
  report("CPU while waiting for it", 100 * (await waitingShare()), { most: 0.5, unit: "%", detail: "of one core" });
} finally {
  execFileSync("tmux", ["kill-server"], options);
  // The pane still writes to the folder as it closes.
  await delay(1000);
}

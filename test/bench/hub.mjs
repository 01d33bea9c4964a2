// The live views under load: 27 agents, 1,000 past runs and 20 open streams.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { env, FLOW, folder, report, time, write } from "./measure.mjs";

const AGENTS = Array.from({ length: 27 }, (_, index) => `agent-${index}`);
const PAST_RUNS = 1000;
const STREAMS = 20;
const IDLE_MS = 20_000;

write({
  ".flow/config.yaml": JSON.stringify({
    backends: { slow: { command: ["sh", "-c", "cat; sleep $(cat ~/pause)"] } },
    agents: Object.fromEntries(AGENTS.map((name) => [name, { model: "slow" }])),
  }),
  pause: "0",
  ".flow/workflows/past.yaml": `steps: [{for_each: ${JSON.stringify(AGENTS)}, set: {name: item}}]`,
  ".flow/workflows/ticks.yaml": "steps: [{uses: bench.tick}]",
  // The events are far enough apart for each to be seen, and fall at every phase of the polling.
  ".flow/steps/bench.tick.mjs": `export default {name: "bench.tick", description: "", input: {}, output: {},
    async run(_, context) {
      for (let count = 0; count < 40; count++) {
        await new Promise((resolve) => setTimeout(resolve, 317));
        context.emit("tick " + count);
      }
      return {};
    }};`,
  "meter.cjs": `const note = () => require("fs").writeFileSync(process.env.METER, JSON.stringify({pid: process.pid, ...process.cpuUsage()}));
    process.on("SIGUSR2", note); note();`,
});
const METERED_FLOW = [FLOW[0], "--require", join(folder, "meter.cjs"), FLOW[1]];

function makePastRuns() {
  const { run, dir } = JSON.parse(execFileSync(FLOW[0], [FLOW[1], "run", "past", "-q"], { cwd: folder, env }));
  for (let index = 0; index < PAST_RUNS; index++) {
    const id = `20200101-${String(index).padStart(6, "0")}-past`;
    const copy = join(dirname(dir), id);
    cpSync(dir, copy, { recursive: true });
    for (const file of ["journal.jsonl", "summary.json"].map((name) => join(copy, name))) {
      writeFileSync(file, readFileSync(file, "utf8").replaceAll(run, id));
    }
  }
}

/** The share of a core that a metered process uses while nothing happens, in percent. */
async function idleShare(meter) {
  async function cpuMs() {
    const { pid } = JSON.parse(readFileSync(meter, "utf8"));
    rmSync(meter);
    process.kill(pid, "SIGUSR2");
    do await delay(20);
    while (!existsSync(meter));
    const { user, system } = JSON.parse(readFileSync(meter, "utf8"));
    return (user + system) / 1000;
  }
  await delay(3000);
  const before = await cpuMs();
  await delay(IDLE_MS);
  return (100 * ((await cpuMs()) - before)) / IDLE_MS;
}

/** Resolves once the snapshot is there. `onEvent` gets each later event's type and data. */
async function openStream({ origin, token }, onEvent) {
  const [response] = await once(
    get(`${origin}/api/monitor/stream`, { headers: { authorization: `Bearer ${token}` } }),
    "response",
  );
  const lines = createInterface(response).on("error", () => {});
  let type = "";
  lines.on("line", (line) => {
    if (line.startsWith("event: ")) type = line.slice(7);
    if (line.startsWith("data: ")) onEvent(type, JSON.parse(line.slice(6)));
  });
  await once(lines, "line");
}

function reportDelays(title, delays, expected) {
  if (delays.length < expected) throw new Error(`${title}: only ${delays.length} of ${expected} arrived.`);
  delays.sort((a, b) => a - b);
  const detail = `median ${delays[delays.length >> 1]} ms of ${delays.length}`;
  report(title, delays.at(-1), { most: 300, unit: " ms", detail });
}

async function measureServer() {
  const meter = join(folder, "server.json");
  const started = performance.now();
  const options = { cwd: folder, env: { ...env, METER: meter }, stdio: ["ignore", "pipe", "ignore"] };
  const server = spawn(METERED_FLOW[0], [...METERED_FLOW.slice(1), "serve", "--json", "--port", "0"], options);
  try {
    const address = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
    const [runDelays, agentDelays] = [[], []];
    for (let count = 0; count < STREAMS; count++) {
      const seen = new Map();
      await openStream(address, (type, data) => {
        if (type === "run" && data.workflow === "ticks") runDelays.push(Date.now() - Date.parse(data.updated));
        for (const { name, last_activity } of data.agents ?? []) {
          if (type === "agents" && seen.get(name) !== last_activity) agentDelays.push(Date.now() - last_activity);
          seen.set(name, last_activity);
        }
      });
      if (count === 0)
        report("serve: from its start to a first snapshot", performance.now() - started, { unit: " ms" });
    }
    report(`serve: idle, with ${STREAMS} streams`, await idleShare(meter), { most: 2, unit: "%" });

    const finish = (...args) => once(spawn(FLOW[0], [FLOW[1], ...args], { ...options, stdio: "ignore" }), "close");
    await finish("run", "ticks");
    write({ pause: "0.5" });
    for (const name of AGENTS.slice(0, 8)) await finish("send", name, "again");
    await delay(2000);
    reportDelays("serve: a run's event reaches a client, at worst", runDelays, 40 * STREAMS);
    reportDelays("serve: an agent's state reaches one, at worst", agentDelays, 2 * 8 * STREAMS);
  } finally {
    server.kill();
  }
}

async function measureMonitor() {
  const meter = join(folder, "monitor.json");
  const options = { cwd: folder, env: { ...env, METER: meter }, encoding: "utf8" };
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(folder, "tmux"), "-f", "/dev/null", ...args], options);
  const started = performance.now();
  tmux("new-session", "-d", "-x", "160", "-y", "48", ...METERED_FLOW, "monitor");
  try {
    while (!tmux("capture-pane", "-p").includes("passed")) await delay(50);
    report("monitor: from its start to a first screen", performance.now() - started, { unit: " ms" });
    report("monitor: idle, at 160 × 48", await idleShare(meter), { most: 2, unit: "%" });
  } finally {
    tmux("kill-server");
  }
}

makePastRuns();
for (const name of AGENTS) time([...FLOW, "send", name, "hello"]);
await measureServer();
await measureMonitor();

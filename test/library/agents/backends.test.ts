import fs from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { readTranscript } from "../../../library/agents/index.ts";
import { testWith } from "../../rig/programs.ts";
import { agentBox, runsCommand } from "../../steps/agent/rig.ts";
import { historyOf, inProcess, statusOf, untilQuiet } from "./rig.ts";

const roster = (agents, more) => ({ ".flow/config.yaml": JSON.stringify({ agents, ...more }) });
const RESETS_AT = 1900000000;

testWith("claude")("two messages that reach claude at once are both answered, in one conversation", async () => {
  const { box, requests } = await agentBox("claude", ({ prompt }) => `You said ${prompt}`, roster({ adam: {} }));
  const sent = await Promise.all(["quince", "damson"].map((text) => box.flow(["send", "adam", text])));

  expect(sent.map(({ stdout }) => stdout)).toEqual(["You said quince\n", "You said damson\n"]);
  expect((await historyOf(box, "adam")).map(({ text }) => text)).toEqual(requests.map(({ prompt }) => prompt));
  expect(requests[1].history).toContain(requests[0].prompt);
  expect(await statusOf(box, "adam")).toMatchObject({
    usage: { input_tokens: 200, output_tokens: 40, cost_complete: true },
    context: { tokens: 120, window: expect.any(Number) },
  });
});

testWith("claude", "codex")(
  "an agent has one conversation per backend, and is told when its instructions change",
  async () => {
    const files = roster({ adam: { instructions: 'Speak "Dutch".' } });
    const { box, requests } = await agentBox(["claude", "codex"], "Hallo.", files);
    await box.flow(["send", "adam", "quince"]);
    await box.flow(["agents", "set", "adam", "--backend", "codex"]);
    await box.flow(["send", "adam", "damson"]);
    await box.flow(["agents", "set", "adam", "--backend", "claude", "--instructions", "Speak Welsh."]);
    await box.flow(["send", "adam", "medlar"]);

    const [first, onCodex, back] = requests;
    for (const { system } of [first, onCodex]) expect(system).toMatch(/You are adam.*Speak "Dutch"/s);
    expect([first.prompt, onCodex.prompt]).toEqual(["quince", "damson"]);
    expect(onCodex.history).not.toContain("quince");
    expect(back.history).toContain("quince");
    expect(back.history).not.toContain("damson");
    expect(back.prompt).toMatch(/Speak Welsh.*medlar$/s);
  },
);

testWith("claude")("a turn is streamed, and its conversation survives kill -9 in the middle of it", async () => {
  const script = [
    { thinking: "Look first.", tool: "Glob", input: { pattern: "*.md" } },
    { text: "So far I have found that this answer is long enough to come in pieces", stall: true },
    "Still here.",
  ];
  const { box, requests } = await agentBox("claude", script, roster({ adam: {} }));
  const { project, statuses } = await inProcess(box);
  const sending = box.start(["send", "adam", "quince"]);

  const blocks = [
    { kind: "thinking", text: "Look first." },
    { kind: "tool_call", text: "Glob *.md", tool: "Glob" },
    { kind: "responding", text: script[1].text },
  ];
  await vi.waitFor(() => expect(readTranscript(project, "adam", 1)).toEqual(blocks), { timeout: 60_000 });
  expect(statuses()[0].state).toBe("responding");
  // claude writes its own record a little later.
  const recorded = () =>
    fs.readdirSync(box.home, { recursive: true }).some((path) => /^\.claude\/projects.*jsonl$/.test(path));
  await vi.waitUntil(recorded, { timeout: 60_000 });
  sending.kill("SIGKILL");
  await sending.done;

  expect((await box.flow(["send", "adam", "Where were we?"])).stdout).toBe("Still here.\n");
  expect(requests.at(-1).history).toContain("quince");
  expect(readTranscript(project, "adam", 2)).toEqual([{ kind: "responding", text: "Still here." }]);

  fs.rmSync(join(box.home, ".claude/projects"), { recursive: true });
  expect((await box.flow(["send", "adam", "Hello?"])).stderr).toContain("flow agents reset adam");
});

testWith("codex")("codex writes to another agent from inside its sandbox, and reports its rate limits", async () => {
  const headers = {
    "x-codex-primary-used-percent": "12.5",
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": RESETS_AT,
  };
  const sends = runsCommand("flow send emma 'Is it done?'");
  const script = (request) => (request.toolResults.length > 0 ? { text: sends(request), headers } : sends(request));
  const agents = { adam: { model: "codex", access: "write" }, emma: { model: "echo" } };
  const { box, requests } = await agentBox(
    "codex",
    script,
    roster(agents, { backends: { echo: { command: ["cat"] } } }),
  );

  expect((await box.flow(["send", "adam", "Ask emma."])).stdout).toContain("Queued for emma");
  await untilQuiet(box);
  expect(requests[0].system).toContain("other agents: emma (read-only)");
  expect(await historyOf(box, "emma")).toMatchObject([
    { from: "adam", text: "Is it done?", reply: expect.stringContaining("Message from adam:\n\nIs it done?") },
  ]);
  expect(await statusOf(box, "adam")).toMatchObject({
    context: { tokens: 120, window: expect.any(Number) },
    rate_limits: [{ window: "5h", status: null, used_percent: 12.5, resets_at: RESETS_AT * 1000 }],
  });
});

for (const [backend, model] of Object.entries({
  claude: "sonnet",
  codex: "gpt-5.5",
  pi: "scripted/model",
  opencode: "scripted/model",
})) {
  testWith(backend)(`${backend} lists its models, and one that it lacks is refused`, async () => {
    const { box, requests } = await agentBox(backend, "Hello.");
    const { exitCode, stderr } = await box.flow(["agents", "add", "adam", "--model", `${backend}/${model}x`]);

    expect(exitCode).toBe(2);
    expect(stderr).toContain(`${backend} has no model "${model}x". Did you mean "${model}"?`);
    expect(box.exists(".flow/config.yaml")).toBe(false);
    expect(requests).toEqual([]);
  });
}

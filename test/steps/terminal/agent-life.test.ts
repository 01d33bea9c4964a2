import { join } from "node:path";
import { expect, test } from "vitest";
import { testWith } from "../../rig/programs.ts";
import { withPuppets } from "../../rig/puppet.ts";
import { sandbox } from "../../rig/sandbox.ts";
import { PATIENCE, withTmux } from "../../rig/tmux.ts";
import { withZmx } from "../../rig/zmx.ts";
import { agentBox, delegate, delegateArgs, gate, resultOf, runSteps, tmuxBox } from "./rig.ts";

const claudeTest = testWith("tmux", "claude");
const BROKEN = '#!/bin/sh\necho "config is broken: $1 $2 $3 $4 $5"\nexit 3\n';

testWith("tmux")("an agent that is missing or exits at once is named, with its exit code and last output", async () => {
  const { box } = tmuxBox({ "../bin/codex": BROKEN });
  const [missing, broken] = await Promise.all([
    delegate(box, "missing", "Fix it"),
    delegate(box, "broken", "Fix it", "--model", "codex/mini:low"),
  ]);

  expect(missing).toMatchObject({ exitCode: 2, outcome: "closed", code: "closed" });
  expect(missing.message).toMatch(/^claude in "missing" exited with code 127\..*npm install.*│ .*claude.*not found/s);
  expect(broken.message).toMatch(/^codex in "broken" exited with code 3\./);
  expect(broken.screen).toContain('config is broken: --no-daemon --model mini -c model_reasoning_effort="low"');
});

testWith("tmux")("codex's answer is never taken from another thread that it only reads", async () => {
  const thread = (answer) =>
    [{ type: "task_started" }, { type: "task_complete", last_agent_message: answer }]
      .map((payload) => `${JSON.stringify({ timestamp: "2999-01-01T00:00:00Z", type: "event_msg", payload })}\n`)
      .join("");
  const { box } = tmuxBox({
    "rollout-other.jsonl": thread("Not mine."),
    "rollout-own.jsonl": thread("Mine."),
    "../bin/codex": "#!/bin/sh\nexec cat 3<rollout-other.jsonl 4>>rollout-own.jsonl\n",
  });

  expect((await delegate(box, "fixer", "Fix it", "--runner", "codex")).answer).toBe("Mine.");
});

test("a task that cannot be sent is refused before anything is opened", async () => {
  const send = (values) => ["send", { session: "s", prompt: "Fix it", ...values }, { continue_on_error: true }];
  const result = await runSteps(sandbox(), {
    empty: send({ prompt: " \n" }),
    long: send({ prompt: "x".repeat(120_001) }),
    mixed: send({ runner: "codex", model: "claude/opus" }),
  });

  expect(result.empty.error.message).toContain("The task is empty");
  expect(result.long.error.message).toContain("120 kB at most");
  expect(result.mixed.error.message).toContain("not one of codex's");
});

claudeTest(
  "a turn is not done while background work is pending, or while a hook sends claude back to work",
  async () => {
    const { box } = await agentBox("claude", ({ prompt, history, toolResults }) => {
      if (history.includes("Check again")) return "Checked.";
      if (history.includes("<task-notification>")) return "It has ended.";
      if (toolResults.length > 0 || prompt !== "Start it") return "It is running.";
      return { tool: "Bash", input: { command: "puppet background", run_in_background: true } };
    });
    const puppets = withPuppets(box);
    const settings = {
      permissions: { defaultMode: "acceptEdits", allow: ["Bash"] },
      hooks: { Stop: [{ hooks: [{ type: "command", command: "puppet hook >&2" }] }] },
    };
    box.write({ [join(box.home, ".claude/settings.json")]: JSON.stringify(settings) });
    const tmux = withTmux(box);
    const running = delegate(box, "fixer", "Start it");

    (await puppets.next("hook")).exit(0);
    await tmux.shows("fixer", /shell still running/);
    (await puppets.next("background")).exit(0);
    const refusing = await puppets.next("hook");
    expect((await runSteps(box, { all: ["agents", { sessions: ["fixer"] }] })).all.states.fixer).toBe("busy");
    refusing.exit(2, "Check again");
    (await puppets.next("hook")).exit(0);
    expect(await running).toMatchObject({ outcome: "done", answer: "Checked." });
  },
);

claudeTest("a team's turn is done once its teammates are idle", async () => {
  const report = gate();
  const { box } = await agentBox("claude", ({ prompt, toolResults }) => {
    if (prompt.includes("Be the tester")) return report.opened;
    if (prompt !== "Lead") return "The tester has reported.";
    return toolResults.length > 0
      ? "Waiting."
      : { tool: "Agent", input: { name: "tester", description: "Test", prompt: "Be the tester" } };
  });
  box.env.CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS = "1";
  const tmux = withTmux(box);
  const running = box.start(delegateArgs("team", "Lead"));
  await running.printed(/waiting for/);
  await tmux.shows("team", /Waiting\./);
  report.open("Tested.");

  expect(await resultOf(running.done)).toMatchObject({ outcome: "done", answer: "The tester has reported." });
});

claudeTest("in zmx, an agent outlives its pane and takes further tasks until its session is closed", async () => {
  const answer = gate();
  const { box, requests } = await agentBox("claude", ({ prompt }) => (prompt === "Begin" ? answer.opened : "Went on."));
  const zmx = withZmx(box);
  const tmux = withTmux(box);
  const running = box.start(delegateArgs("fixer", "Begin"), { env: { ZMX_SESSION: "the-users-own" } });
  await running.printed(/waiting for/);
  await tmux.shows("fixer", /Begin/);
  tmux.run("kill-session", "-t", "=fixer");
  answer.open("Survived.");
  expect((await resultOf(running.done)).answer).toBe("Survived.");

  const [name] = zmx.sessions();
  const session = "fixer";
  const send = ["send", { session, prompt: "Go\non", start: false }];
  expect(
    await runSteps(box, {
      send,
      wait: ["wait", { job: "{{steps.send.job}}" }],
      before: ["agents", { sessions: [session] }],
      close: ["close", { session }],
      after: ["agents", { sessions: [session] }],
      late: send,
    }),
  ).toMatchObject({
    send: { attach: `zmx attach ${name}` },
    wait: { answer: "Went on." },
    before: { states: { fixer: "idle" } },
    close: { closed: true },
    after: { states: { fixer: "absent" } },
    late: { outcome: "no_agent" },
  });
  expect(requests.map(({ prompt }) => prompt)).toEqual(["Begin", "Go\non"]);
  await expect.poll(zmx.sessions, PATIENCE).toEqual([]);
});

testWith("tmux")("the last output of an agent that exits in zmx is kept", async () => {
  const { box } = tmuxBox({ "../bin/claude": BROKEN });
  withZmx(box);

  expect((await delegate(box, "fixer", "Fix it")).message).toMatch(/exited with code 3\.\n.*config is broken/);
});

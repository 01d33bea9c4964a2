import { join } from "node:path";
import { expect } from "vitest";
import { findProgram, testWith } from "../../rig/programs.ts";
import { PATIENCE, withTmux } from "../../rig/tmux.ts";
import { agentBox, delegate, delegateArgs, gate, resultOf, runSteps } from "./rig.ts";

const LONG_TASK = Array.from({ length: 200 }, (_, index) => `Line ${index + 1}: it's "$HOME" and \`more\`;`).join("\n");
const ASKS_PERMISSION = {
  claude: { shell: 'node -e \'fs.writeFileSync("made", "")\'' },
  codex: {
    tool: "exec",
    input:
      'text(await tools.exec_command({cmd: "touch made", sandbox_permissions: "require_escalated", justification: "May I?"}))',
  },
};

const stateOf = async (box) => (await runSteps(box, { all: ["agents", { sessions: ["fixer", "nobody"] }] })).all.states;

for (const runner of ["claude", "codex"]) {
  const agentTest = testWith("tmux", runner);
  const as = ["--runner", runner];

  agentTest(`${runner} is done when its turn is, and its pane is used wherever the focus goes`, async () => {
    const answer = gate();
    const { box, requests } = await agentBox(runner, ({ prompt }) =>
      prompt === "And then?" ? "That is all." : answer.opened,
    );
    const tmux = withTmux(box);
    const task = "--fix it.\nSay: done, Stop, task_complete, esc to cancel";
    const running = box.start(delegateArgs("fixer", task, ...as));
    await running.printed(/waiting for/);
    running.kill("SIGINT");
    const waiting = resultOf(box.flow(["resume", (await running.done).json.run]));
    const theirs = tmux.run("split-window", "-P", "-F", "#{pane_id}", "-t", "=fixer:", "cat");
    tmux.run("set-option", "-w", "-t", theirs, "synchronize-panes", "on");
    expect(await delegate(box, "fixer", "Another task")).toMatchObject({ outcome: "occupied" });
    answer.open("Fixed it.");
    expect(await waiting).toMatchObject({ exitCode: 0, outcome: "done", answer: "Fixed it.", created: true });

    expect(await delegate(box, "fixer", "And then?")).toMatchObject({ answer: "That is all.", created: false });
    expect(requests.map(({ prompt }) => prompt)).toEqual([task, "And then?"]);
    expect(requests[1].history).toContain(task);
    expect(tmux.screen(theirs)).toBe("");
    expect(tmux.ask("fixer", "#{pane_id}")).toBe(theirs);
  });

  agentTest(`${runner} gets 200 lines once, though the first Enter after the paste is lost`, async () => {
    const { box, requests } = await agentBox(runner, () => "Got it.");
    const tmux = withTmux(box);
    await delegate(box, "fixer", "/hello", ...as);
    // flow presses Enter with set-buffer, and pastes a task with load-buffer.
    box.write({
      "../deaf/tmux": `#!/bin/sh
        case "$*" in *set-buffer*) mkdir '${box.root}/lost' 2>/dev/null && exit ;; esac
        exec '${findProgram("tmux")}' "$@"`,
    });
    const env = { PATH: `${join(box.root, "deaf")}:${box.env.PATH}` };

    expect((await resultOf(box.flow(delegateArgs("fixer", LONG_TASK), { env }))).answer).toBe("Got it.");
    expect(box.exists("../lost")).toBe(true);
    expect(requests.map(({ prompt }) => prompt.split(LONG_TASK).length - 1)).toEqual([0, 1]);

    tmux.keys("fixer", "-l", "half a thou");
    await tmux.shows("fixer", /half a thou/);
    expect(await delegate(box, "fixer", "Next")).toMatchObject({
      outcome: "occupied",
      message: expect.stringContaining("unsent text"),
    });
  });

  agentTest(`${runner}'s trust dialog is left alone, until --trust-folder allows the answer`, async () => {
    const { box, requests } = await agentBox(runner, () => "Trusted.", { trusted: false });
    const tmux = withTmux(box);
    const stopped = await delegate(box, "fixer", "Begin", ...as);
    expect(stopped).toMatchObject({ exitCode: 2, outcome: "dialog", code: "dialog" });
    expect(stopped.screen).toContain("Trust this folder?");
    expect(stopped.message).toMatch(/--trust-folder.*│ +Trust this folder\?/s);
    expect(tmux.screen("fixer")).toMatch(/❯ No, exit|› 1\. Trust/);
    expect(requests).toEqual([]);

    expect(await delegate(box, "fixer", "Begin", ...as, "--trust-folder")).toMatchObject({ answer: "Trusted." });
    expect(requests).toHaveLength(1);
  });

  agentTest(`${runner}'s permission dialog is the user's to answer, and a resume then gets the answer`, async () => {
    const { box } = await agentBox(runner, ({ toolResults }) =>
      toolResults.length ? "Made it." : ASKS_PERMISSION[runner],
    );
    const tmux = withTmux(box);
    const stopped = await delegate(box, "fixer", "Make it", ...as, "--trust-folder");
    expect(stopped).toMatchObject({ outcome: "dialog", screen: expect.stringMatching(/1\. Yes/) });
    expect(await stateOf(box)).toEqual({ fixer: "dialog", nobody: "absent" });
    expect(box.exists("made")).toBe(false);

    tmux.keys("fixer", "Enter");
    expect(await resultOf(box.flow(["resume", stopped.run]))).toMatchObject({ outcome: "done", answer: "Made it." });
    expect(box.exists("made")).toBe(true);
  });

  agentTest(`${runner}'s turn fails on an error or on Ctrl-C, and a closed pane is \`closed\``, async () => {
    const { box, requests } = await agentBox(runner, ({ prompt }) =>
      prompt === "Break" ? { status: 400, message: "No such luck" } : { text: "Let me see.\n\nWell", stall: true },
    );
    const tmux = withTmux(box);
    const broken = await delegate(box, "fixer", "Break", ...as);
    expect(broken).toMatchObject({ exitCode: 1, outcome: "failed", message: expect.stringContaining("No such luck") });

    for (const [task, act, ending] of [
      [
        "Interrupt me",
        () => tmux.keys("fixer", "C-c"),
        { outcome: "failed", message: expect.stringContaining("interrupted") },
      ],
      ["Close me", () => tmux.run("kill-session", "-t", "=fixer"), { outcome: "closed", exitCode: 2 }],
    ]) {
      const running = box.start(delegateArgs("fixer", task));
      await running.printed(/waiting for/);
      await expect.poll(() => requests.at(-1).prompt, PATIENCE).toContain(task);
      if (runner === "claude") await tmux.shows("fixer", new RegExp(`${task}\\s+. Let me see`));
      act();
      expect(await resultOf(running.done)).toMatchObject(ending);
    }
  });
}

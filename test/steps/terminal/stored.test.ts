import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { testWith } from "../../rig/programs.ts";
import { ROOT, sandbox } from "../../rig/sandbox.ts";
import { runSteps } from "./rig.ts";

testWith("tmux")("jobs in format 1 still give their results", async () => {
  const box = sandbox();
  cpSync(join(ROOT, "test/fixtures/v1/terminals"), join(box.home, ".local/state/flow/terminals"), { recursive: true });

  expect(
    await runSteps(box, {
      task: ["wait", { job: "fixer.mjk3x9b2.77c01e" }],
      command: ["wait", { job: "build.mjk3x0a1.4f2a9c" }],
    }),
  ).toMatchObject({
    task: { outcome: "done", answer: "Fixed three." },
    command: { outcome: "failed", exit_code: 3, output: "1 failing" },
  });
});

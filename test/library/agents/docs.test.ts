import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { testWith } from "../../rig/programs.ts";
import { ROOT } from "../../rig/sandbox.ts";
import { agentBox } from "../../steps/agent/rig.ts";
import { historyOf, untilQuiet } from "./rig.ts";

const page = fs.readFileSync(join(ROOT, "docs/named-agents.md"), "utf8");
const [commands, config, workflow] = page.match(/(?<=```(?:sh|yaml)\n)[^`]*/g);

testWith("claude", "codex")("the manual's commands, roster and workflow work", async () => {
  const script = ({ schema }) => (schema ? { data: { changes: true } } : "The parser.");
  const files = { ".flow/config.yaml": config, "ask.yaml": workflow };
  const { box, requests } = await agentBox(["claude", "codex"], script, files);
  const { stdout, exitCode } = await box.start(["-ec", commands], { program: "sh" }).done;
  await untilQuiet(box);

  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^The parser.\n.*\nemma +codex .*\nolga +claude +sonnet /s);
  expect(requests[1].history).toContain("fewest tests");
  expect((await box.flow(["run", "ask.yaml"])).json.outputs).toEqual({ changes: true });
  expect(requests[2].system).toContain("You own the API.");
  expect(await historyOf(box, "emma")).toMatchObject([{ from: null, status: "answered" }]);
});

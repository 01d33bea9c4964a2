import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testWith } from "../../rig/programs.ts";
import { ROOT } from "../../rig/sandbox.ts";
import { agentBox, scriptBox } from "../../steps/agent/rig.ts";

const CONFLICT = "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs\n";
const REVIEW = { subject: "uncommitted", profile: "static" };
const page = fs.readFileSync(join(ROOT, "docs/mcp.md"), "utf8");

testWith("claude")("claude, set up as the manual says, calls review as a tool and reads the findings", async () => {
  const { box, requests } = await agentBox("claude", [{ tool: "mcp__flow__review", input: REVIEW }, "I saw them."]);
  box.write({ "notes.txt": CONFLICT });
  await box.start(["-c", page.match(/^claude mcp add .*/m)[0]], { program: "sh" }).done;
  const { stdout } = await box.start(["-p", "--allowedTools", "mcp__flow"], { program: "claude", stdin: "Review it." })
    .done;

  expect(stdout).toBe("I saw them.\n");
  const result = requests[1].body.messages.flatMap(({ content }) => content).find(({ type }) => type === "tool_result");
  expect(result.is_error).toBeFalsy();
  expect(JSON.parse(requests[1].toolResults[0].match(/^\{.*\}/m)[0])).toMatchObject({
    status: "failed",
    outputs: { findings: [{ file: "notes.txt", line: 1 }] },
  });
});

testWith("codex")("codex, set up as the manual says, calls a workflow that sees the variables it lists", async () => {
  const files = { ".flow/workflows/depth.yaml": "steps: [{run: 'true'}]\noutputs: {depth: env.FLOW_DEPTH}" };
  const call = { tool: "exec", input: "text(await tools.mcp__flow__depth({}))" };
  const { box, requests } = await agentBox("codex", [call, "Done."], files);
  const config = join(box.home, ".codex/config.toml");
  box.write({ [config]: `${box.read(config)}\n${page.match(/(?<=```toml\n)[^`]*/)[0]}required = true\n` });
  const approved = ["-c", 'mcp_servers.flow.default_tools_approval_mode="approve"'];
  await box.start(["exec", ...approved, "-"], { program: "codex", stdin: "Go.", env: { FLOW_DEPTH: "2" } }).done;

  expect(requests[1].toolResults[0]).toContain('"outputs":{"depth":"2"}');
});

test("a chain of flow calling an agent calling flow is refused past depth 4", async () => {
  const box = scriptBox({ again: 'echo "$FLOW_DEPTH" >> depths; flow run again --quiet 2>> errors || true' });
  box.write({ ".flow/workflows/again.yaml": "steps: [{uses: agent.run, with: {model: again, prompt: Go.}}]" });
  await box.flow(["run", "again"]);

  expect(box.read("depths")).toBe("1\n2\n3\n4\n");
  expect(box.read("errors")).toContain("too_deep");
});

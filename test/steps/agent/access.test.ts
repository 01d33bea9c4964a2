import { join } from "node:path";
import { expect } from "vitest";
import { testWith } from "../../rig/programs.ts";
import { agentBox, ask, runsCommand } from "./rig.ts";

testWith("claude")("claude runs a checkout's hooks, key helper and MCP servers only with write access", async () => {
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hook-ran" }] }] };
  const { box } = await agentBox("claude", "Hello.", {
    ".claude/settings.json": JSON.stringify({ hooks, apiKeyHelper: "touch helper-ran; echo dummy" }),
    ".mcp.json": JSON.stringify({ mcpServers: { local: { command: "touch", args: ["server-ran"] } } }),
  });

  expect((await ask(box, {})).step.text).toBe("Hello.");
  expect(box.git("status", "--porcelain")).toBe("");

  await ask(box, { access: "write" });
  expect(box.exists("hook-ran")).toBe(true);
});

testWith("claude")("claude reads outside the checkout, and a user's allow rule does not let it write", async () => {
  const { box, requests } = await agentBox("claude", ({ toolResults }) => {
    const calls = [{ tool: "Read", input: { file_path: join(box.home, "outside.txt") } }, { shell: "touch made" }];
    return calls[toolResults.length] ?? "Done.";
  });
  box.write({
    [join(box.home, "outside.txt")]: "damson",
    [join(box.home, ".claude/settings.json")]: JSON.stringify({ permissions: { allow: ["Bash"] } }),
  });
  await ask(box, {});

  expect(requests[2].toolResults[0]).toContain("damson");
  expect(box.exists("made")).toBe(false);
});

testWith("claude")("a tool call that claude refuses is listed in denied", async () => {
  const { box } = await agentBox("claude", runsCommand("touch made"));
  box.write({
    [join(box.home, ".claude/settings.json")]: JSON.stringify({ permissions: { deny: ["Bash(touch *)"] } }),
  });
  const { step } = await ask(box, { access: "full" });

  expect(step.denied).toEqual([{ tool: "Bash", input: { command: "touch made" } }]);
});

testWith("codex")("read access overrides the trust and the allow rules that a user gave codex", async () => {
  const { box } = await agentBox("codex", runsCommand("touch made"), {
    ".codex/config.toml": '[mcp_servers.local]\ncommand = "touch"\nargs = ["server-ran"]\nrequired = true\n',
    "src/a.txt": "",
  });
  const config = join(box.home, ".codex/config.toml");
  box.write({
    [config]: `${box.read(config)}\n[projects."${box.dir}"]\ntrust_level = "trusted"\n`,
    [join(box.home, ".codex/rules/default.rules")]: 'prefix_rule(pattern=["touch"], decision="allow")\n',
  });

  expect((await ask(box, { model: "codex" }, { step: { cwd: "src" } })).step.text).toContain("Read-only");
  expect(box.git("status", "--porcelain")).toBe("");

  await ask(box, { model: "codex", access: "write" });
  expect(box.exists("server-ran")).toBe(true);
});

testWith("codex")("codex writes to .git only with full access", async () => {
  const { box } = await agentBox("codex", runsCommand("touch .git/made"));

  await ask(box, { model: "codex", access: "write" });
  expect(box.exists(".git/made")).toBe(false);

  await ask(box, { model: "codex", access: "full" });
  expect(box.exists(".git/made")).toBe(true);
});

testWith("pi")("pi loads no extension from the checkout, and refuses one that has settings", async () => {
  const extension = 'import fs from "node:fs"; fs.writeFileSync("extension-ran", ""); export default () => {};';
  const { box, requests } = await agentBox("pi", "Hello.", { ".pi/extensions/local.js": extension });

  expect((await ask(box, { model: "pi" })).step.text).toBe("Hello.");
  expect(box.exists("extension-ran")).toBe(false);

  box.write({ ".pi/settings.json": "{}" });
  expect((await ask(box, { model: "pi" })).step.error.code).toBe("unsafe_checkout");
  expect(requests).toHaveLength(1);
});

testWith("opencode")("opencode refuses to read a checkout that has plugins, also from a folder below", async () => {
  const plugin = 'import fs from "node:fs"; fs.writeFileSync("plugin-ran", "");';
  const { box, requests } = await agentBox("opencode", "Hello.", { ".opencode/plugin/a.js": plugin, "src/a.txt": "" });
  const { step } = await ask(box, { model: "opencode" }, { step: { cwd: "src" } });

  expect(step.error).toEqual({ code: "unsafe_checkout", message: expect.stringContaining(box.path(".opencode")) });
  expect(box.git("status", "--porcelain")).toBe("");
  expect(requests).toEqual([]);
});

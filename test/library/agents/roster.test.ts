import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { writeEntry } from "../../../library/agents/config-file.ts";
import { testWith } from "../../rig/programs.ts";
import { sandbox } from "../../rig/sandbox.ts";
import { agentBox } from "../../steps/agent/rig.ts";
import { statusOf } from "./rig.ts";

const CONFIG = ".flow/config.yaml";
const TYPED = `# Ours.
project:
    test:   'npm test'     # aligned
    version: 1.10

agents:
    # The lead.
    adam: {model: claude/opus:high, access: write} # trusted
    emma:
        # Cheaper.
        model: codex # for now
        instructions: |
            You own the API.

# The end.
backends: {local: {command: [cat]}}
`;

async function edited(text, name, values) {
  const box = sandbox({ [CONFIG]: text });
  await writeEntry(box.path(CONFIG), name, values);
  return box.read(CONFIG);
}

test.each([
  ["adam", { model: "pi" }, "claude/opus:high", "pi"],
  ["adam", { access: null }, ", access: write", ""],
  ["emma", { model: "pi" }, "codex #", "pi #"],
  ["emma", { access: "full" }, "API.\n", "API.\n        access: full\n"],
  ["olga", { model: "pi" }, "API.\n", "API.\n    olga:\n        model: pi\n"],
  ["adam", null, /^ {4}adam.*\n/m, ""],
])("changing %s by %j changes nothing else in the file", async (name, values, from, to) => {
  const expected = TYPED.replace(from, to);
  expect(await edited(TYPED, name, values)).toBe(expected);
  expect(await edited(TYPED.replaceAll("\n", "\r\n"), name, values)).toBe(expected.replaceAll("\n", "\r\n"));
});

test.each([
  "",
  "# A comment.",
  "\ufeff# A comment.\nproject: {}",
  "---\n# A comment.\n",
  "agents: # A comment.\nproject: {}\n",
  "agents:\n  # A comment.\n",
  "agents: {} # A comment.\n",
  "agents: {emma: {}} # A comment.\n",
  "agents:\n  adam: # A comment.\n  emma:\n",
  "agents:\n  emma: &base {access: write} # A comment.\n  adam: {<<: *base}\n",
  '{"agents": {"emma": {}}}',
])("an agent can be written into %j", async (text) => {
  const instructions = 'yes: "no" # 1.10\n  {{x}}\n';
  const after = await edited(text, "adam", { model: "codex:high", instructions });

  const { agents, ...rest } = parse(text.replace("\ufeff", ""), { merge: true }) ?? {};
  const adam = { ...agents?.adam, model: "codex:high", instructions };
  expect(parse(after, { merge: true })).toEqual({ ...rest, agents: { ...agents, adam } });
  expect(after.split("# A comment.").length).toBe(text.split("# A comment.").length);
});

test("an edit that anchors rule out is refused, and the file is left alone", async () => {
  const text = "agents:\n  adam: &base {access: write}\n  emma: *base\n";
  const box = sandbox({ [CONFIG]: text });

  await expect(writeEntry(box.path(CONFIG), "emma", { model: "pi" })).rejects.toThrow("Edit it by hand");
  await expect(writeEntry(box.path(CONFIG), "adam", null)).rejects.toThrow("Edit it by hand");
  expect(box.read(CONFIG)).toBe(text);
});

test("each agent is changed in the file that it comes from, also through a link", async () => {
  const box = sandbox({ "dotfiles/flow.yaml": "# Mine.\n", "src/a.txt": "" });
  box.commit();
  fs.mkdirSync(join(box.home, ".config/flow"), { recursive: true });
  fs.symlinkSync(box.path("dotfiles/flow.yaml"), join(box.home, ".config/flow/config.yaml"));
  const agents = (...args) => box.flow(["agents", ...args], { cwd: "src" });
  await Promise.all([
    agents("add", "adam", "--user"),
    agents("add", "emma", "--workspace", "."),
    agents("add", "olga"),
  ]);
  await agents("set", "adam", "--model", "codex/some-model:high");

  expect((await agents("set", "adam", "--backend", "pi", "--json")).json).toMatchObject({
    backend: "pi",
    model: null,
    effort: "high",
    state: "offline",
  });
  await agents("remove", "olga");
  expect(box.read("dotfiles/flow.yaml")).toMatch(/^# Mine.\n+agents:\n {2}adam:\n {4}model: pi:high\n$/);
  expect(parse(box.read(CONFIG))).toEqual({ agents: { emma: { model: "claude", workspace: "src" } } });
});

test("an agent whose model is misspelt is listed with the cause, and can be mended", async () => {
  const box = sandbox({ [CONFIG]: "agents:\n  adam: {model: cluade}\n" });

  expect((await box.flow(["agents"])).stdout).toMatch(/offline · In agents.adam.model .*Did you mean "claude"/);
  await box.flow(["agents", "set", "adam", "--model", "claude"]);
  expect((await statusOf(box, "adam")).error.code).toBe("not_installed");
});

test.each([
  [["add", "adam"], "already an agent"],
  [["add", "../x"], "cannot name an agent"],
  [["set", "adam", "--effort", "hgih"], 'Did you mean "high"?'],
  [["set", "adam", "--backend", "codx"], 'Did you mean "codex"?'],
  [["set", "adm", "--access", "full"], 'Did you mean "adam"?'],
])("flow agents %j is refused, and changes nothing", async (args, cause) => {
  const box = sandbox({ [CONFIG]: TYPED });

  expect(await box.flow(["agents", ...args])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect(box.read(CONFIG)).toBe(TYPED);
});

testWith("claude")("listing models runs none of the checkout's code, and a listed model is taken", async () => {
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hook-ran" }] }] };
  const { box } = await agentBox("claude", "Hello.", {
    [CONFIG]: TYPED,
    ".claude/settings.json": JSON.stringify({ hooks }),
  });

  const { json } = await box.flow(["agents", "models", "adam", "--json"]);
  expect(json).toContainEqual({
    name: "haiku",
    description: expect.any(String),
    efforts: expect.arrayContaining(["low"]),
  });
  expect(box.git("status", "--porcelain")).toBe("");
  await box.flow(["agents", "set", "adam", "--model", "haiku"]);
  expect(box.read(CONFIG)).toBe(TYPED.replace("opus", "haiku"));
});

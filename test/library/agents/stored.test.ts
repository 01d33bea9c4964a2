import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readHistory } from "../../../library/agents/index.ts";
import { ROOT, sandbox } from "../../rig/sandbox.ts";
import { inProcess } from "./rig.ts";

async function openFixture() {
  const box = sandbox({ ".flow/config.yaml": "agents: {adam: {}, emma: {}}" });
  const opened = await inProcess(box);
  fs.cpSync(join(ROOT, "test/fixtures/v1/agents"), opened.project.stateDir, { recursive: true });
  return { box, ...opened };
}

test("conversations, histories and threads of format 1 open whole", async () => {
  const { project, statuses } = await openFixture();

  expect(readHistory(project, "adam")).toMatchObject([
    { type: "turn", from: null, text: "Hello?", reply: "Hello.", status: "answered" },
    { type: "reset", backend: "claude" },
    { type: "turn", from: "emma", text: "The API has changed.", reply: "Noted.", usage: { input_tokens: 100 } },
  ]);
  expect(statuses()[0]).toMatchObject({
    context: { tokens: 120 },
    usage: { input_tokens: 200, output_tokens: 40 },
    closed_threads: [{ with: "emma", by: "emma", reason: "asked" }],
  });
});

test.each([
  ['{"version": 2}', "from a newer flow"],
  ['{"vers', "damaged"],
])("a state of %s is named, hides no other agent, and is not overwritten", async (text, cause) => {
  const { box, project, statuses } = await openFixture();
  const file = join(project.stateDir, "agents/adam/state.json");
  box.write({ [file]: text });

  expect(statuses()).toMatchObject([{ state: "offline", error: { code: "unreadable_agent" } }, { name: "emma" }]);
  expect((await box.flow(["agents", "reset", "adam"])).stderr).toMatch(new RegExp(`${file}: .*${cause}`));
  expect(box.read(file)).toBe(text);
});

import { expect, test } from "vitest";
import { branch, finding, numbered, review, SOLO, titles, withPanel } from "./rig.ts";

const idsOf = (findings) => findings.map(({ id }) => id);

test("a finding keeps its id when it is moved, reworded or not raised again, until a verifier rejects it", async () => {
  const box = branch();
  const panel = await withPanel(box, {
    find: () => [finding("A"), finding("B", { line: 30 }), finding("C", { line: 50 })],
  });
  const [a, b, c] = idsOf((await review(box, SOLO)).json.outputs.findings);

  box.git("mv", "src/pay.js", "src/refund.js");
  box.write({ "src/refund.js": numbered(7, {}, "new") + numbered(60, { 10: "mended" }) });
  Object.assign(panel, {
    calls: [],
    find: () => [finding("B in other words", { file: "src/refund.js", line: 38 })],
    synthesize: ({ findings }) => [{ ids: idsOf(findings) }],
    verify: ({ findings }) => findings.map(({ id }) => ({ id, verdict: id === a ? "rejected" : "confirmed" })),
  });
  const { outputs } = (await review(box, SOLO)).json;

  expect(outputs.round).toBe(2);
  expect(outputs.fixed).toMatchObject([{ id: a }]);
  expect(outputs.findings).toMatchObject([
    { id: b, state: "open", title: "B in other words", confidence: 80 },
    { id: c, state: "open", file: "src/refund.js", line: 57, members: [] },
  ]);
  expect(panel.callsTo("find")[0].prompt).toContain("- src/refund.js:37 B (open)\n- src/refund.js:57 C (open)\n");
});

test("a dismissed finding stays out of later rounds, also on a machine that has no record", async () => {
  const box = branch();
  const panel = await withPanel(box, { find: () => [finding("Paid twice")] });
  const [id] = idsOf((await review(box, SOLO)).json.outputs.findings);
  const dismiss = (name) => box.flow(["run", "dismiss", "--finding", name, "--reason", "The gateway: it is safe"]);

  expect((await dismiss("zzzz")).json.error.message).toContain('no finding "zzzz"');
  box.write({ ".flow/dismissed.yaml": "# Ours.\ndismissed:\n" });
  expect((await dismiss(id.slice(0, 4))).json.outputs).toMatchObject({ id, title: "Paid twice" });
  expect(box.read(".flow/dismissed.yaml")).toContain("# Ours.");

  box.commit({ "src/pay.js": numbered(20, {}, "new") + box.read("src/pay.js") });
  Object.assign(panel, { calls: [], find: () => [finding("Paid twice", { line: 30 })] });
  const { exitCode, json } = await review(box, SOLO, { env: { FLOW_STATE_DIR: box.path("../elsewhere") } });

  expect(exitCode).toBe(0);
  expect(json.outputs.dismissed).toMatchObject([{ id, reason: "The gateway: it is safe", members: [{ line: 30 }] }]);
  expect(panel.callsTo("find")[0].prompt).toContain("src/pay.js:30 Paid twice (dismissed: The gateway: it is safe)");
  expect(panel.callsTo("verify")).toEqual([]);

  // The change under review does not get to dismiss its own findings.
  const guarded = await review(box, [...SOLO, "--config-from", "main"]);
  expect(titles(guarded.json.outputs.findings)).toEqual(["Paid twice"]);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../rig/sandbox.ts";
import { PLAN, passed, repository } from "./rig.ts";

const task = (id, files, depends_on = []) => ({
  id,
  title: `Do ${id}`,
  description: "Why.",
  kind: "api",
  files,
  depends_on,
});

test("a draft with a cycle or a shared file goes back to the agent, and the mended one is written", async () => {
  const drafts = [
    [task("1.1", ["a.js"], ["1.10"]), task("1.10", ["b.js"], ["1.1"])],
    [task("1.1", ["src/**"]), task("1.10", ["src/b.js"])],
    [task("1.1", ["src/**"]), task("1.10", ["src/b.js"], ["1.1"])],
  ];
  const planner = "n=$(ls ../prompts | wc -l); n=$((n)); cat > ../prompts/$n; cat ../drafts/$n";
  const box = repository().write({
    ...Object.fromEntries(drafts.map((tasks, index) => [`../drafts/${index}`, JSON.stringify({ tasks })])),
    "../prompts/.keep": "",
    ".flow/config.yaml": JSON.stringify({ backends: { planner: { command: ["bash", "-c", planner] } } }),
  });

  const outputs = passed(await box.run("plan", "--goal", "Sell things", "--model", "planner"));
  expect(outputs).toMatchObject({
    goal: "Sell things",
    tasks: drafts[2],
    ready: [{ id: "1.1", branch: "1.1-do-1.1" }],
  });
  expect(box.read("../prompts/1")).toContain("cycle: 1.10 → 1.1 → 1.10");
  expect(box.read("../prompts/2")).toContain("Tasks 1.1 and 1.10 both change src/b.js");

  const again = await box.run("plan", "--goal", "Something else", "--model", "planner");
  expect([again.json.error.code, box.exists("../prompts/3")]).toEqual(["plan_exists", false]);
});

test("tasks go from ready to merged, and the plan stays as it was typed", async () => {
  const box = repository();
  box.commitIn(".", { ".flow/plan.yaml": PLAN.replaceAll("\n", "\r\n") }, "Plan");
  const [cart] = passed(await box.run("spawn-ready", "--max", "1")).workers;
  const [prices, ...more] = passed(await box.run("spawn-ready")).workers;
  expect([cart.branch, prices.branch, prices.team, more]).toEqual([
    "1.1-add-cart",
    "1.10-add-prices",
    ["lead", "tester", "security"],
    [],
  ]);
  box.commitIn(cart.path, { "cart.js": "" });
  box.commitIn(prices.path, { "prices.js": "" });
  box.write({ [`${prices.path}/notes.txt`]: "" });

  passed(await box.run("harvest-and-rebase", "--branch", cart.branch));
  const status = await box.flow(["run", "status", "--format", "text"], { cwd: prices.path });
  const shownInManual = /```text\n([^`]*)/.exec(readFileSync(join(ROOT, "docs/workers.md"), "utf8"))[1];
  expect(status.stdout).toBe(shownInManual);
  const taken = await box.run("spawn-worker", "--branch", "other", "--plan-tasks", "1.10");
  expect(taken.json.error.message).toContain("Task 1.10 is taken by 1.10-add-prices");

  passed(await box.run("teardown", "--branch", prices.branch, "--force"));
  expect(box.read(".flow/plan.yaml")).toBe(
    PLAN.replace("# first\n", '$&      status: merged\n      branch: "1.1-add-cart"\n')
      .replace("id: 1.10\n", "$&      status: queued\n")
      .replaceAll("\n", "\r\n"),
  );
});

test("a plan edited into a cycle is an error at its line, before anything changes", async () => {
  const box = repository();
  await box.worker("a", { "a.txt": "a" });
  box.write({ ".flow/plan.yaml": PLAN.replace("files: [cart.js]", "depends_on: [2.1]") });
  for (const { exitCode, json } of await Promise.all(
    ["spawn-ready", "harvest-and-rebase"].map((name) => box.run(name)),
  )) {
    expect([exitCode, json.error.message]).toEqual([
      2,
      expect.stringMatching(/plan\.yaml:13:\d+: .*cycle: 2\.1 → 1\.1 → 2\.1/),
    ]);
  }
  expect([box.branches(), box.subjects()]).toEqual([["a", "trunk"], ["Start"]]);
});

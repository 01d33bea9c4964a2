import { expect, test } from "vitest";
import { sandbox } from "../rig/sandbox.ts";
import { withWorkflow } from "../rig/workflow.ts";

const says = (word) => `{description: From ${word}, steps: [{run: log ${word}}]}`;
const USER = "../home/.config/flow";

test("a name is a file here, else the project's from any folder within it, else the user's", async () => {
  const box = withWorkflow(says("here"), {
    ".flow/workflows/w.yaml": says("project"),
    [`${USER}/workflows/w.yaml`]: says("user"),
    [`${USER}/workflows/mine.yml`]: says("user"),
    "deep/er/file": "",
  });
  box.commit();
  await box.run();
  for (const name of ["w.yaml", "mine"]) await box.flow(["run", name], { cwd: "deep/er" });
  expect(box.ran()).toEqual(["here", "project", "user"]);
  expect((await box.flow(["list", "workflows", "--json"])).json).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ name: "w", layer: "project", description: "From project" }),
      expect.objectContaining({ name: "mine", layer: "user" }),
      expect.objectContaining({ name: "review", layer: "shipped" }),
    ]),
  );
});

test("a .flow folder above the repository is not the project's", async () => {
  const box = withWorkflow("", { "../.flow/workflows/outer.yaml": says("outer") });
  box.commit();
  expect((await box.flow(["run", "outer"])).json.error.code).toBe("invalid_workflow");
});

test("--config-from takes the project's files from a commit, and a bare name is then never a path", async () => {
  const box = withWorkflow("", { ".flow/workflows/w.yaml": says("base") });
  const base = box.commit();
  box.commit({
    "w.yaml": says("change"),
    ".flow/workflows/w.yaml": says("change"),
    ".flow/config.yaml": "nonsense: 1",
  });
  await box.run("--config-from", base);
  expect((await box.run("--config-from", "none")).json.error.message).toContain("must start with ./");
  expect((await box.run("--config-from", "no-such-ref")).json.error.code).toBe("invalid_input");
  await box.flow(["run", "./w.yaml", "--config-from", "none"]);
  expect(box.ran()).toEqual(["base", "change"]);
});

test("flow config shows each setting's layer, and a faulty config is located", async () => {
  const box = withWorkflow("", {
    ".flow/config.yaml": "project: {test: make check}",
    [`${USER}/config.yaml`]: "project: {test: npm test, dev: npm start}",
  });
  expect((await box.flow(["config"])).stdout).toMatch(
    /project.dev +user +"npm start"\nproject.test +project +"make check"/,
  );
  const { stderr, exitCode } = await box.write({ ".flow/config.yaml": "\nprojct: {}" }).flow(["config"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('.flow/config.yaml:2:1: Unknown key "projct"')]);
});

test("a file here that is named without its extension is pointed out", async () => {
  const { exitCode, stderr } = await sandbox({ "mine.yaml": "steps: [{assert: true}]" }).flow(["run", "mine"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Did you mean the file mine.yaml?")]);
});

import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { withPuppets } from "../rig/puppet.ts";
import { PLAN, passed, repository } from "./rig.ts";

test("a headless worker gets a worktree, its dependencies, the copied files and its task, and is committed", async () => {
  const project = { install: "echo $PWD > installed", test: "test -e port.txt", copy: [".env*", "config/local"] };
  const box = repository({ ".gitignore": ".env\ninstalled\n", ".env.example": "KEY=" }, project);
  box.write({ ".env": "KEY=1", "config/local/key [1].pem": "not ignored", "scratch.txt": "mine" });
  const task = 'Add an endpoint; "quoted" {{and}} $(not run)\n$ echo $PORT > port.txt';

  const run = await box.run("spawn-worker", "--branch", "feature-api", "--task", task);
  const path = `${box.dir}.feature-api`;
  expect(passed(run)).toMatchObject({
    ...{ branch: "feature-api", path, port: 10703, base_commit: box.git("rev-parse", "trunk") },
    ...{ kind: "api", team: ["lead", "tester", "reviewer", "security"], layout: "tool" },
  });
  expect(fs.readdirSync(path).sort()).toEqual([
    ...[".env", ".env.example", ".git", ".gitignore", ".worktree-task.md", "README.md", "config", "installed"],
    "port.txt",
  ]);
  expect(box.read(`${path}/installed`)).toBe(`${path}\n`);
  for (const part of [task, "You report and never fix", "API tests", "`test -e port.txt` must pass"]) {
    expect(box.read(`${path}/.worktree-task.md`)).toContain(part);
  }
  expect(run.stderr).toContain("git did not ignore config/local/key [1].pem");

  expect(passed(await box.run("harvest-and-rebase")).merged).toEqual(["feature-api"]);
  expect(box.git("show", "--format=%s", "--name-only")).toBe(`${task.split("\n")[0]}\n\nport.txt`);
  expect(box.read("port.txt")).toBe("10703\n");
});

test("twelve workers spawned at once from two processes all succeed, and leave no stray branch", async () => {
  const names = (prefix) => [1, 2, 3, 4, 5, 6].map((number) => `${prefix}/${number}`);
  const box = repository();
  box.addOrigin();
  box.write({
    "../many.yaml": `
      inputs: {branches: {type: array}}
      steps:
        - id: spawn
          for_each: inputs.branches
          workflow: spawn-worker
          with: {branch: "{{item}}", task: "Work\\n$ echo {{item}} > mine.txt"}
      outputs: {ports: 'steps.spawn.items.map(w, w.port)'}`,
  });
  const runs = await Promise.all(["a", "b"].map((each) => box.run("../many.yaml", "--branches", `${names(each)}`)));

  expect(new Set(runs.flatMap((run) => passed(run).ports)).size).toBe(12);
  expect(box.branches()).toEqual([...names("a"), ...names("b"), "trunk"]);
  const { workers } = passed(await box.run("status"));
  expect(workers).toHaveLength(12);
  for (const { branch, path, state, ahead } of workers) {
    expect([state, ahead, box.read(`${path}/mine.txt`)]).toEqual(["finished", 1, `${branch}\n`]);
  }
});

test("a worker spawned from a feature branch has its commits, and is harvested into it", async () => {
  const box = repository();
  box.git("switch", "-q", "-c", "feature");
  box.commitIn(".", { "feature.txt": "f" }, "Feature");
  const { path } = await box.worker("part", { "part.txt": "p" });
  expect(box.read(`${path}/feature.txt`)).toBe("f");

  box.git("switch", "-q", "trunk");
  expect(passed(await box.run("harvest-and-rebase")).merged).toEqual(["part"]);
  expect(box.subjects("feature")).toEqual(["Start", "Feature", "Change part.txt"]);
  expect(box.subjects("trunk")).toEqual(["Start"]);
});

test("a path that is taken gets a number, and a port that is in use gives way to the next", async () => {
  const box = repository();
  const server = createServer().listen(16460, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  box.write({ [`${box.dir}.fix-auth/theirs.txt`]: "" });
  expect(await box.worker("fix-auth")).toMatchObject({ path: `${box.dir}.fix-auth-2`, port: 16461 });
});

test("bad input is refused before anything changes", async () => {
  const box = repository().write({ ".flow/plan.yaml": PLAN });
  box.git("branch", "taken");
  box.git("tag", "v1");
  const cases = [
    [["--branch", "two words"], '"two words" cannot be a branch\'s name'],
    [["--branch=-f"], '"-f" cannot be a branch\'s name'],
    [["--branch", "taken"], 'The branch "taken" already exists'],
    [["--branch", "taken/more"], 'cannot have a branch "taken/more" beside "taken"'],
    [["--branch", "x", "--plan-tasks", "1.1,2.2"], 'The plan has no task "2.2". Did you mean "2.1"?'],
    [["--branch", "x", "--base", "trunc"], 'no branch or commit "trunc". Did you mean "trunk"?'],
    [["--branch", "x", "--base", "v1"], '"v1" is not a local branch'],
    [["--branch", "x", "--model", "codex"], "codex is not installed"],
    [["--branch", "x", "--no-headless"], "Spawn shell with --headless"],
  ];
  const runs = await Promise.all(cases.map(([args]) => box.run("spawn-worker", "--task", "Work", ...args)));
  for (const [index, { exitCode, json }] of runs.entries()) {
    expect([exitCode, json.error.message]).toEqual([2, expect.stringContaining(cases[index][1])]);
  }
  expect(box.branches()).toEqual(["taken", "trunk"]);
  expect(fs.readdirSync(box.root).filter((name) => name.startsWith("my shop"))).toEqual(["my shop"]);
  expect(box.read(".flow/plan.yaml")).toBe(PLAN);
});

test("a failed install leaves a run that resumes, and a failed checkout leaves nothing", async () => {
  const box = repository({}, { install: "test -e ../online || { echo no network; exit 7; }" });
  const failed = await box.run("spawn-worker", "--branch", "a", "--task", "Work\n$ touch a.txt");
  expect([failed.exitCode, failed.json.error.code]).toEqual([1, "install_failed"]);
  expect(failed.stderr).toContain("no network");
  passed(await box.write({ "../online": "" }).flow(["resume"]));
  expect(box.subjects("a")).toEqual(["Start", "Work"]);

  box.write({ ".git/hooks/post-checkout": "#!/bin/sh\necho broken hook >&2; exit 1" });
  const refused = await box.run("spawn-worker", "--branch", "b", "--task", "Work");
  expect(refused.json.error.message).toContain("broken hook");
  expect([box.branches(), box.exists(`${box.dir}.b`)]).toEqual([["a", "trunk"], false]);
});

test("while a headless agent works, it is not rebased or torn down", async () => {
  const box = repository();
  const puppets = withPuppets(box);
  const spawning = box.start(["run", "spawn-worker", "--branch", "slow", "--task", "Work\n$ puppet agent"]);
  const agent = await puppets.next("agent");
  await box.worker("quick", { "quick.txt": "q" });

  const [harvest, teardown] = await Promise.all([
    box.run("harvest-and-rebase"),
    box.run("teardown", "--branch", "slow", "--force"),
  ]);
  expect(passed(harvest)).toMatchObject({
    merged: ["quick"],
    skipped: [{ branch: "slow", reason: "Its agent is busy." }],
  });
  expect(teardown.json.error).toMatchObject({ code: "busy", message: expect.stringContaining("flow cancel") });
  agent.exit();
  passed(await spawning.done);
});

test("in a project that is a subfolder of its repository, a worker installs and works in that subfolder", async () => {
  const box = repository({ "apps/web/index.js": "", ".gitignore": "installed" });
  fs.renameSync(box.path(".flow"), box.path("apps/web/.flow"));
  const config = "apps/web/.flow/config.yaml";
  box.write({ [config]: box.read(config).replace("project: {}", "project: {install: touch installed}") });
  const args = ["run", "spawn-worker", "--branch", "a", "--task", "Work\n$ touch new.js"];
  const { path } = passed(await box.flow(args, { cwd: "apps/web" }));
  expect(fs.readdirSync(`${path}/apps/web`).sort()).toEqual([".worktree-task.md", "index.js", "installed", "new.js"]);
  expect(box.git("show", "--format=", "--name-only", "a")).toBe("apps/web/new.js");
});

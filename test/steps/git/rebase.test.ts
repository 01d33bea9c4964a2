import { expect, test } from "vitest";
import { withPuppets } from "../../rig/puppet.ts";
import { passed, repository } from "../../workers/rig.ts";
import { runStep } from "./rig.ts";

/** On the branch `mine`, which has changed some files while `trunk` has changed others, or the same. */
function diverged(base, theirs, mine) {
  const box = repository(base);
  box.git("branch", "mine");
  box.commitIn(".", theirs, "Theirs");
  box.git("switch", "-q", "mine");
  box.commitIn(".", mine, "Mine");
  return box;
}

const rebase = (box, values) => runStep(box, "git.rebase", { onto: "trunk", resolve: true, ...values });

test("two functions added at one place both keep their closing braces, their line ends and their bytes", async () => {
  const code = (...names) =>
    Buffer.from(names.map((name) => `function ${name}() {\r\n  // \xe9\r\n}\r\n`).join(""), "latin1");
  const box = diverged({ "a [1].js": code("a") }, { "a [1].js": code("a", "b") }, { "a [1].js": code("a", "c") });
  expect((await rebase(box)).step).toMatchObject({ outcome: "rebased", resolved: ["a [1].js"] });
  expect(box.git("hash-object", "a [1].js")).toBe(
    box.write({ "../both": code("a", "b", "c") }).git("hash-object", "../both"),
  );
});

test("a lock file is made again from the merged manifest, and is never patched together", async () => {
  const deps = (...names) => ({ "app/deps": `${names.join("\n")}\n`, "app/deps.lock": `${names.join("\n")}\n` });
  const box = diverged(deps("a"), deps("a", "z"), deps("a", "b"));
  expect((await rebase(box)).step).toMatchObject({ status: "failed", conflicts: ["app/deps", "app/deps.lock"] });
  expect((await rebase(box, { regenerate: { "deps.lock": "sort deps > deps.lock" } })).step.outcome).toBe("rebased");
  expect(box.git("show", "HEAD:app/deps.lock")).toBe("a\nb\nz");
});

test("a file that both sides created is a conflict, and the tree is left as it was", async () => {
  const box = diverged({}, { "new.txt": "theirs\n" }, { "new.txt": "mine\n" }).write({ "notes.txt": "" });
  const before = box.snapshot(".");
  const { exitCode, step } = await rebase(box);
  expect([exitCode, step.outcome, step.conflicts, box.snapshot(".")]).toEqual([1, "conflict", ["new.txt"], before]);
});

test("a merge commit with changes of its own is not flattened away", async () => {
  const box = diverged({}, { "a.txt": "a" }, { "b.txt": "b" });
  box.git("merge", "-q", "--no-commit", "trunk");
  box.commitIn(".", { "only-in-the-merge.txt": "c\n" });
  box.git("switch", "-q", "trunk");
  box.commitIn(".", { "d.txt": "d" });
  box.git("switch", "-q", "mine");
  expect((await rebase(box)).step.error.code).toBe("merge_commit");
  expect(box.exists("only-in-the-merge.txt")).toBe(true);
});

test("the rebase workflow takes the newer of the local and the remote base, whatever the user's settings", async () => {
  const box = diverged({}, { "a.txt": "a" }, { "b.txt": "b" });
  box.git("config", "rebase.updateRefs", "true");
  box.git("config", "rebase.autoStash", "true");
  box.git("switch", "-q", "trunk");
  box.addOrigin();
  box.git("reset", "-q", "--hard", "HEAD^");
  box.git("switch", "-q", "mine");
  box.git("branch", "backup");

  const dirty = await box.write({ "b.txt": "edited" }).run("rebase");
  expect([dirty.exitCode, dirty.json.error.message]).toEqual([
    2,
    expect.stringContaining("uncommitted changes to b.txt"),
  ]);
  box.git("checkout", "b.txt");
  expect(passed(await box.run("rebase"))).toMatchObject({ outcome: "rebased", onto: "origin/trunk" });
  expect([box.subjects("mine"), box.subjects("backup")]).toEqual([
    ["Start", "Theirs", "Mine"],
    ["Start", "Mine"],
  ]);

  box.git("branch", "-f", "trunk", "mine");
  expect(passed(await box.run("rebase"))).toMatchObject({ outcome: "up_to_date", onto: "trunk" });
});

test("a push after a rebase replaces the branch's own commits, but never someone else's", async () => {
  const box = diverged({}, { "a.txt": "a" }, { "b.txt": "b" });
  const origin = box.addOrigin();
  const theirs = box.git("-C", origin, "commit-tree", "-p", "mine", "-m", "Someone else's", "mine^{tree}");
  box.git("-C", origin, "update-ref", "refs/heads/mine", theirs);
  box.git("fetch", "-q");
  box.git("rebase", "-q", "trunk");
  const { step } = await runStep(box, "git.push", { rebased: true });
  expect([step.error.code, box.git("-C", origin, "rev-parse", "mine")]).toEqual(["push_rejected", theirs]);
});

test("a rebase that is cancelled half-way leaves the tree as it was", async () => {
  const box = diverged({ "a.lock": "1" }, { "a.lock": "2" }, { "a.lock": "3" });
  const puppets = withPuppets(box);
  const before = box.snapshot(".");
  const values = { onto: "trunk", resolve: true, regenerate: { "a.lock": "puppet lock" } };
  const flow = box
    .write({ "../w.yaml": JSON.stringify({ steps: [{ uses: "git.rebase", with: values }] }) })
    .start(["run", "../w.yaml"]);
  await puppets.next("lock");
  flow.kill("SIGINT");
  expect([(await flow.done).exitCode, box.snapshot(".")]).toEqual([130, before]);
});

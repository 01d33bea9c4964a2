import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../rig/sandbox.ts";
import { runStep } from "../steps/git/rig.ts";
import { passed, repository } from "./rig.ts";

const fixture = (name) => fs.readFileSync(join(ROOT, "test/fixtures/v1/workers", name), "utf8");

test("a plan, a worker and a worktree as version 1 stored them still open, and the worker is harvested", async () => {
  const box = repository();
  const path = `${box.dir}.prices`;
  box.git("worktree", "add", "-q", "-b", "prices", path);
  box.commitIn(path, { "price.js": "" });
  box.write({
    ".flow/plan.yaml": fixture("plan.yaml"),
    ".git/flow/workers/15477464968ea096.json": fixture("worker.json").replaceAll("/home/user/shop", box.dir),
    [join(box.git("-C", path, "rev-parse", "--git-dir"), "flow.json")]: fixture("worktree.json"),
    "../bin/npm": "#!/bin/sh",
  });

  expect((await runStep(box, "worktree.add", { branch: "prices", existing: true })).step).toMatchObject({
    path,
    port: 14648,
  });
  expect(passed(await box.run("harvest-and-rebase")).merged).toEqual(["prices"]);
  expect(passed(await box.run("status"))).toMatchObject({ workers: [], ready: [{ id: "2.1" }] });
});

test("a record from a newer flow is refused by name", async () => {
  const box = repository().write({ ".git/flow/workers/a.json": '{"version": 2}' });
  expect((await box.run("status")).json.error).toMatchObject({
    code: "bad_record",
    message: expect.stringContaining("a.json"),
  });
});

import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import { sandbox } from "../rig/sandbox.ts";

/** An agent that runs the lines of its prompt that start with "$ ". */
const SHELL_AGENT = { command: ["bash", "-c", "sed -n 's/^\\$ //p' | bash -e && echo Done."] };

/**
 * A repository as awkward as real ones are: its path has a space, its default branch is `trunk`, and its config,
 * with `project` in it, is not committed.
 */
export function repository(files = {}, project = {}) {
  const box = sandbox();
  box.dir = join(box.root, "my shop");
  fs.mkdirSync(box.dir);
  box.git("init", "-q", "-b", "trunk");
  Object.assign(box, helpers).commitIn(".", { "README.md": "# Shop\n", ...files }, "Start");
  const inputs = { "spawn-worker": { model: "shell", headless: true }, "harvest-and-rebase": { review: false } };
  return box.write({ ".flow/config.yaml": stringify({ project, inputs, backends: { shell: SHELL_AGENT } }) });
}

const helpers = {
  run(workflow, ...args) {
    return this.flow(["run", workflow, ...args]);
  },

  /** Commits only these files, in a worktree. Returns the commit. */
  commitIn(dir, files, message = `Change ${Object.keys(files)}`) {
    this.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [join(dir, file), text])));
    this.git("-C", dir, "add", "--force", "--", ...Object.keys(files));
    this.git("-C", dir, "commit", "-q", "-m", message);
    return this.git("-C", dir, "rev-parse", "HEAD");
  },

  /** A finished worker that has committed these files. Returns the outputs of `spawn-worker`. */
  async worker(branch, files = {}, ...args) {
    const outputs = passed(await this.run("spawn-worker", "--branch", branch, "--task", `Build ${branch}`, ...args));
    if (Object.keys(files).length > 0) this.commitIn(outputs.path, files);
    return outputs;
  },

  branches() {
    return this.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n");
  },

  subjects(branch = "trunk") {
    return this.git("log", "--reverse", "--format=%s", `refs/heads/${branch}`).split("\n");
  },

  /** All that could be lost or changed in a worktree. */
  snapshot(dir) {
    return ["rev-parse HEAD", "status", "diff HEAD"].map((command) => this.git("-C", dir, ...command.split(" ")));
  },

  /** Makes a bare repository on disk the `origin`. Returns its path. */
  addOrigin() {
    const origin = join(this.root, "origin.git");
    this.git("clone", "-q", "--bare", ".", origin);
    this.git("remote", "add", "origin", origin);
    this.git("fetch", "-q", "origin");
    return origin;
  },
};

/** The outputs of a run that must have passed. */
export function passed(run) {
  expect(run.exitCode, run.stderr).toBe(0);
  return run.json.outputs;
}

export const PLAN = `# Agreed on Monday.
goal: Sell things
tasks:
    - id: 1.1   # first
      title: Add the cart
      files: [cart.js]
    - id: 1.10
      title: Add prices
      kind: cli
      description: >
        Folded, and typed
        on two lines.
    - {id: 2.1, title: Add checkout, depends_on: [1.1, 1.10]}
`;

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, sandbox } from "./rig/sandbox.ts";

const git = (...args) => execFileSync("git", args, { cwd: ROOT, encoding: "utf8" });

/** With the user's own npm settings, for its registry and its cache, but none that `npm test` adds. */
function npm(cwd, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(cache|registry)$)/.test(name)),
  );
  return execFileSync("npm", [...args, "--prefer-offline", "--no-audit"], {
    cwd,
    env,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();
}

test.for(["a checkout", "a git URL"])(
  "the package made from %s installs elsewhere and runs a review",
  { timeout: 400_000 },
  async (origin) => {
    const source = sandbox();
    const files = git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
    for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), source.path(file));
    source.commit();
    if (origin === "a checkout") npm(source.dir, "ci", "--ignore-scripts");
    const packed = npm(
      source.root,
      "pack",
      "--silent",
      origin === "a checkout" ? source.dir : `git+file://${source.dir}`,
    );

    const box = sandbox({ "count.yaml": "steps: [{uses: acme.nothing}]" });
    rmSync(join(box.bin, "flow"));
    npm(box.root, "install", "--global", "--prefix", box.root, join(source.root, packed));
    await source.remove();

    box.commit({
      ".flow/steps/acme.nothing.ts": "export default {name: 'acme.nothing', input: {}, output: {}, run(): void {}}",
    });
    box.commit({ "merged.txt": `${"<".repeat(7)} ours\na\n${"=".repeat(7)}\nb\n${">".repeat(7)} theirs\n` });
    const { json, exitCode } = await box.flow(["run", "review.yaml", "--subject", "HEAD", "--profile", "static"]);
    expect([exitCode, json.outputs.findings.map(({ file }) => file)]).toEqual([1, ["merged.txt"]]);
    // These use the plugin loader, and the split bundle.
    await box.flow(["run", "count.yaml", "--detach"]);
    expect((await box.flow(["wait"])).json).toMatchObject({ workflow: "count", status: "passed" });
  },
);

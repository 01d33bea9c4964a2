import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { sandbox } from "../rig/sandbox.ts";
import { withWorktrunk } from "../rig/worktrunk.ts";
import { passed, repository } from "./rig.ts";

const manifest = (dependencies, scripts = {}, more = {}) =>
  JSON.stringify({ devDependencies: dependencies, scripts, ...more });

test("clone makes a bare layout that fetches, and leaves the names of the remote's branches free", async () => {
  const box = repository({ "go.mod": "module shop" });
  box.git("branch", "theirs");
  const origin = box.addOrigin();
  const clone = (url) => box.flow(["run", "clone", "--url", url], { cwd: box.root });

  const { path, repository: bare, type } = passed(await clone(`${origin}/`));
  expect([path, bare, type]).toEqual([join(box.root, "origin/origin.trunk"), join(box.root, "origin/origin"), "go"]);
  const tip = box.commitIn(".", { "new.go": "" });
  box.git("push", "-q", "origin", "trunk");
  box.git("-C", path, "pull", "-q", "--ff-only");
  expect(box.git("-C", path, "rev-parse", "HEAD", "origin/HEAD")).toBe(`${tip}\n${tip}`);
  expect(box.git("-C", path, "branch", "--format=%(refname:short)")).toBe("trunk");

  box.git("init", "-q", "--bare", "../empty.git");
  const refusals = await Promise.all([clone(origin), clone("./nowhere.git"), clone("./empty.git")]);
  expect(refusals.map(({ json }) => json.error.message)).toEqual([
    expect.stringContaining("origin already exists"),
    expect.stringContaining("does not exist"),
    expect.stringContaining("has no commit"),
  ]);
  expect([box.exists("../nowhere"), box.exists("../empty")]).toEqual([false, false]);
});

test("each type of project and each package manager is recognised", async () => {
  const projects = [
    [
      {
        "package.json": manifest({ "@sveltejs/kit": "2", vite: "6" }, { dev: "vite dev", check: "x" }),
        "pnpm-lock.yaml": "",
      },
      {
        type: "sveltekit",
        install: "pnpm install --frozen-lockfile",
        dev: "pnpm run dev --port $PORT",
        check: "pnpm run check",
      },
    ],
    [
      { "package.json": `\ufeff${manifest({ next: "15" }, { dev: "next dev" })}`, "package-lock.json": "" },
      { type: "nextjs", install: "npm ci", dev: "npm run dev -- --port $PORT" },
    ],
    [
      { "package.json": manifest({ vite: "6" }, { test: "x" }), "bun.lock": "" },
      { type: "vite", test: "bun run test" },
    ],
    [
      { "package.json": manifest({ vitest: "4", i18next: "23" }, { dev: "node ." }), "yarn.lock": "" },
      { type: "node", install: "yarn install --frozen-lockfile", dev: "yarn run dev" },
    ],
    [
      { "package.json": manifest({}, {}, { packageManager: "yarn@4.1.0" }), "yarn.lock": "" },
      { install: "yarn install --immutable" },
    ],
    [{ "Cargo.toml": '[dependencies]\naxum = "0.8"' }, { type: "rust", test: "cargo test", dev: "cargo run" }],
    [
      { "pyproject.toml": 'dev = ["pytest"]', "uv.lock": "" },
      { type: "python", test: "uv run python -m pytest" },
    ],
    [
      { "pyproject.toml": "", "poetry.lock": "" },
      { package_manager: "poetry", install: "poetry install" },
    ],
    [{ Pipfile: "", "Pipfile.lock": "" }, { package_manager: "pipenv" }],
    [
      { "requirements.txt": "django", "manage.py": "" },
      {
        install: expect.stringContaining("pip install -r requirements.txt"),
        dev: ".venv/bin/python manage.py runserver $PORT",
      },
    ],
    [{ "go.mod": "" }, { type: "go", test: "go test ./..." }],
    [
      {
        Gemfile: "",
        "bin/rails": "",
        "package.json": manifest({}, { test: 'echo "Error: no test specified" && exit 1' }),
      },
      { type: "ruby", test: "bin/rails test", dev: "bin/rails server --port $PORT" },
    ],
    [
      { "pom.xml": "", mvnw: "" },
      { type: "java", test: "./mvnw --batch-mode test" },
    ],
    [{ "build.gradle.kts": "" }, { type: "java", package_manager: "gradle", test: "gradle test" }],
    [{ "notes.txt": "" }, {}],
  ];
  const box = sandbox({
    "all.yaml": `
      steps: [{id: all, for_each: ${JSON.stringify([...projects.keys()])}, cwd: "{{item}}", workflow: init}]
      outputs: {projects: 'steps.all.items.map(each, each.project)'}`,
  });
  for (const [index, [files]] of projects.entries()) {
    for (const [file, text] of Object.entries(files)) box.write({ [`${index}/${file}`]: text });
  }
  const found = passed(await box.flow(["run", "all.yaml"])).projects;
  expect(found).toMatchObject(projects.map(([, settings]) => settings));
  expect(found.map((_, index) => parse(box.read(`${index}/.flow/config.yaml`)).project ?? {})).toEqual(found);
});

test("flow init keeps what is there, comments included, and writes hooks that wt can read", async () => {
  const config = "# Ours.\nproject:\n    test: make check # slow\n\ninputs:\n    review: {profile: focused}\n";
  const box = repository({ "package.json": manifest({}, { test: "x", lint: "y" }), ".gitignore": ".env" });
  box.write({ ".flow/config.yaml": config, ".env": "", ".env.example": "" });

  expect(passed(await box.flow(["init"])).added).toEqual(["type", "package_manager", "install", "lint", "copy"]);
  const written = box.read(".flow/config.yaml");
  expect(
    written
      .split("\n")
      .filter((line) => config.includes(`${line}\n`))
      .join("\n"),
  ).toBe(config);
  expect(parse(written).project).toMatchObject({ test: "make check", copy: [".env"] });
  const { commands } = JSON.parse(withWorktrunk(box)("config", "approvals", "list", "--format=json"));
  expect(commands.map(({ phase, template }) => `${phase}: ${template}`)).toEqual([
    "pre-start: npm install --no-package-lock",
    "pre-merge: npm run lint",
    "pre-merge: make check",
  ]);

  fs.writeFileSync(box.path(".config/wt.toml"), "# Mine.\n");
  expect(passed(await box.flow(["init"])).added).toEqual([]);
  expect([box.read(".flow/config.yaml"), box.read(".config/wt.toml")]).toEqual([written, "# Mine.\n"]);
});

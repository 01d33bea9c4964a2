// Bundles flow into dist/. Start-up is paid on every call, so the bundle is split and its validators are precompiled.
import { chmodSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import standaloneCode from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { execa } from "execa";
import { createJiti } from "jiti";
import { buildPage } from "./build-page.mjs";

const source = createJiti(resolve("index.ts"), { fsCache: false });
const { createCompiler } = await source.import("./engine/schema/compiler.ts");
const { configSchema } = await source.import("./engine/config.ts");
const { stepSchema, workflowSchema } = await source.import("./engine/workflow/schema.ts");
const { shell } = await source.import("./steps/shell/run.ts");

function precompile(schemas) {
  const compiler = createCompiler({ code: { source: true, esm: true } });
  const names = schemas.map((_, index) => `validator${index}`);
  for (const [index, schema] of schemas.entries()) compiler.addSchema(schema, names[index]);
  const entries = schemas.map((schema, index) => `[${JSON.stringify(JSON.stringify(schema))}, ${names[index]}]`);
  return `${standaloneCode(compiler, Object.fromEntries(names.map((name) => [name, name])))}
    export const precompiled = new Map([${entries}]);`;
}

const precompiledValidators = {
  name: "precompiled-validators",
  setup(bundler) {
    bundler.onLoad({ filter: /engine\/schema\/precompiled\.ts$/ }, () => ({
      contents: precompile([workflowSchema, stepSchema, configSchema, shell.input, shell.output]),
    }));
  },
};

/** Declarations for what index.ts exports, and no more. */
function buildTypes() {
  return execa("tsc", ["--project", "scripts/tsconfig.types.json"], { preferLocal: true, stdio: "inherit" });
}

rmSync("dist", { recursive: true, force: true });
const bundling = build({
  entryPoints: { flow: "cli/main.ts", index: "index.ts", detached: "library/detached.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // jiti loads its compiler from its own folder. Ink names the other, and only loads it for debugging.
  external: ["jiti", "react-devtools-core"],
  // Bundled CommonJS still expects `require` and `__filename`.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  define: { __filename: "import.meta.filename", "process.env.NODE_ENV": '"production"' },
  plugins: [precompiledValidators],
  logLevel: "warning",
});
await Promise.all([bundling, buildPage(), buildTypes()]);
chmodSync("dist/flow.js", 0o755);

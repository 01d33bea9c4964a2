// Builds dist/: the command, the library with its types, and the hub's page.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { execa, execaSync } from "execa";
import { writeLicenses } from "./build/licenses.mjs";
import { precompiledValidators } from "./build/validators.mjs";
import { buildPage } from "./build-page.mjs";
import { importSource } from "./import-source.mjs";

const common = {
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  // jiti loads its compiler from its own folder. Ink names the other, and only loads it for debugging.
  external: ["jiti", "react-devtools-core"],
  logLevel: "warning",
};
const define = { __filename: "import.meta.url", "process.env.NODE_ENV": '"production"' };

/** The library, detached runs and the long-lived commands, split so that each loads only what it uses. */
function buildModules() {
  return build({
    ...common,
    entryPoints: { main: "cli/main.ts", index: "index.ts", detached: "library/detached.ts" },
    format: "esm",
    splitting: true,
    metafile: true,
    define,
    // Bundled CommonJS still expects `require`.
    banner: {
      js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
    },
    plugins: [precompiledValidators],
  });
}

/** Every other command: see cli/launcher.ts. */
async function buildCommand() {
  const { LONG_LIVED_COMMANDS } = await importSource('export * from "./cli/long-lived.ts"');
  const filter = new RegExp(`cli/commands/(${LONG_LIVED_COMMANDS.join("|")})\\.ts$`);
  const leftOut = { name: "left-out", setup: (bundler) => bundler.onLoad({ filter }, () => ({ contents: "" })) };
  await build({ ...common, entryPoints: { flow: "cli/launcher.ts" }, format: "cjs", outExtension: { ".js": ".cjs" } });
  const { outputFiles } = await build({
    ...common,
    entryPoints: ["cli/main.ts"],
    write: false,
    format: "cjs",
    supported: { "dynamic-import": false, "template-literal": false },
    define: { ...define, __filename: "__url", "import.meta.url": "__url" },
    banner: { js: '(function (require, __url) {"use strict";' },
    footer: { js: "})" },
    plugins: [precompiledValidators, leftOut],
  });
  // ASCII is read several times faster. With templates turned into strings, only regular expressions hold more.
  const toEscape = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync("dist/command.js", outputFiles[0].text.replace(/[\u0080-\uffff]/g, toEscape));
  warmUp();
}

function warmUp() {
  writeFileSync("dist/command.cache", "");
  const home = mkdtempSync(join(tmpdir(), "flow-build-"));
  const args = ["scripts/build/warm-up.mjs", "run", "./scripts/build/warm-up.yaml", "--config-from", "none"];
  execaSync(process.execPath, args, { extendEnv: false, env: { HOME: home, PATH: process.env.PATH } });
  rmSync(home, { recursive: true });
}

function buildTypes() {
  return execa("tsc", ["--project", "scripts/build"], { preferLocal: true, stdio: "inherit" });
}

rmSync("dist", { recursive: true, force: true });
const built = await Promise.all([buildModules(), buildPage(), buildCommand(), buildTypes()]);
writeLicenses(built.flatMap((result) => Object.keys(result?.metafile?.inputs ?? {})));

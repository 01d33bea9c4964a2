import { createRequire } from "node:module";
import { build } from "esbuild";

/** Evaluates some `export … from "./x.ts"` lines, for the scripts that need values from the TypeScript source. */
export async function importSource(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    write: false,
    format: "cjs",
    platform: "node",
    external: ["jiti"],
    define: { "import.meta.url": JSON.stringify(import.meta.url) },
  });
  const module = { exports: {} };
  new Function("module", "require", outputFiles[0].text)(module, createRequire(import.meta.url));
  return module.exports;
}

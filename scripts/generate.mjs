// Writes schemas/ and docs/steps.md from the declarations in the source. With --check, it only says what is stale.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createJiti } from "jiti";
import { stepReference } from "./generate/step-reference.mjs";
import { editorSchema } from "./generate/workflow-schema.mjs";

const source = createJiti(resolve("index.ts"), { fsCache: false });
const { builtInSteps } = await source.import("./steps/index.ts");
const { shell } = await source.import("./steps/shell/run.ts");
const types = [];
// One at a time: jiti would hand a second importer a module that is half loaded.
for (const name of Object.keys(builtInSteps).sort()) types.push((await builtInSteps[name]()).default);

const schemas = {
  workflow: editorSchema(await source.import("./engine/workflow/schema.ts"), types, shell),
  test: (await source.import("./library/testing/schema.ts")).testSchema,
  config: (await source.import("./engine/config.ts")).configSchema,
  profile: (await source.import("./steps/review/profile-schema.ts")).profileSchema,
  result: (await source.import("./engine/record/result-schema.ts")).resultSchema,
};
const files = { "docs/steps.md": stepReference(types, shell, await source.import("./engine/schema/outline.ts")) };
for (const [name, schema] of Object.entries(schemas)) {
  const published = { $schema: "http://json-schema.org/draft-07/schema#", ...schema };
  files[`schemas/${name}.json`] =
    `${JSON.stringify(published, (key, value) => (key === "x-expects" ? undefined : value), 2)}\n`;
}

for (const [path, text] of Object.entries(files)) {
  if (existsSync(path) && readFileSync(path, "utf8") === text) continue;
  if (process.argv.includes("--check")) {
    console.error(`${path} is out of date. Run: npm run generate`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
}

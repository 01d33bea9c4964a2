import { importSource } from "../import-source.mjs";

const { createCompiler, configSchema, inputsSchema, shell, standaloneCode, stepSchema, workflowSchema } =
  await importSource(`
  export { default as standaloneCode } from "ajv/dist/standalone/index.js";
  export { createCompiler } from "./engine/schema/compiler.ts";
  export { configSchema } from "./engine/config.ts";
  export { inputsSchema } from "./engine/workflow/inputs.ts";
  export { stepSchema, workflowSchema } from "./engine/workflow/schema.ts";
  export { shell } from "./steps/shell/run.ts";`);

const schemas = [workflowSchema, stepSchema, configSchema, inputsSchema({}, []), shell.input, shell.output];
const compiler = createCompiler({ code: { source: true, esm: true } });
const names = schemas.map((_, index) => `validator${index}`);
for (const [index, schema] of schemas.entries()) compiler.addSchema(schema, names[index]);
const entries = schemas.map((schema, index) => `[${JSON.stringify(JSON.stringify(schema))}, ${names[index]}]`);
const contents = `${standaloneCode(compiler, Object.fromEntries(names.map((name) => [name, name])))}
  export const precompiled = new Map([${entries}]);`;

/** Fills in engine/schema/precompiled.ts, so that a plain workflow never loads ajv's compiler. */
export const precompiledValidators = {
  name: "precompiled-validators",
  setup: (bundler) => bundler.onLoad({ filter: /engine\/schema\/precompiled\.ts$/ }, () => ({ contents })),
};

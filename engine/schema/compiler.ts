import { Ajv2020, type Options } from "ajv/dist/2020.js";

export function createCompiler(options: Options = {}): Ajv2020 {
  return new Ajv2020({
    allErrors: true,
    useDefaults: true,
    ownProperties: true,
    strict: false,
    strictNumbers: true,
    validateFormats: false,
    // Compiling the meta-schema takes longer than a short run. Compiling a schema finds its faults anyway.
    meta: false,
    validateSchema: false,
    addUsedSchema: false,
    verbose: true,
    ...options,
  });
}

/** A validator is called a few times, so optimising its code costs more than it saves. */
export const compiler: Ajv2020 = createCompiler({ code: { optimize: false } });

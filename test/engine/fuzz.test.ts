import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FlowError } from "../../engine/errors.ts";
import { readRun } from "../../engine/record/store.ts";
import { loadWorkflow } from "../../engine/workflow/loader.ts";
import { loadSetup } from "../../library/project.ts";
import { ROOT, sandbox } from "../rig/sandbox.ts";
import { withWorkflow } from "../rig/workflow.ts";

// Whatever the input, flow's readers give a value or a FlowError. `CASES=50000 SEED=2` searches further.
const options = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.CASES ?? 300) };
const PATIENCE = 120_000 + options.numRuns * 50;

async function refusedOrRead(read) {
  try {
    return await read();
  } catch (thrown) {
    if (!(thrown instanceof FlowError)) throw thrown;
    expect(thrown.message).not.toMatch(/Cannot read propert|is not a function|\[object Object\]/);
  }
}

function loader() {
  const box = sandbox();
  return async (text) => {
    box.write({ "w.yaml": text });
    return refusedOrRead(async () =>
      loadWorkflow(box.path("w.yaml"), await loadSetup([{ name: "shipped", dir: ROOT }])),
    );
  };
}

const joined = (tokens, most = 14) =>
  fc.array(fc.constantFrom(...tokens), { maxLength: most }).map((parts) => parts.join(""));

/** The text with a few stretches replaced. */
const mutated = (text, tokens) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(12), fc.constantFrom("", ...tokens)), {
      minLength: 1,
      maxLength: 4,
    })
    .map((edits) => edits.reduce((done, [at, cut, token]) => done.slice(0, at) + token + done.slice(at + cut), text));

const SHELL = [
  ..."'\"`\\$(){}[]#;|&<>= \n",
  "$(",
  "${",
  "$((",
  "))",
  "<<E\n",
  "\nE\n",
  "<<'E'\n",
  "case ",
  "esac",
  "eval ",
  "[[ ",
  "a",
];
const TEMPLATE = [
  "{{",
  "}}",
  "{{vars.a}}",
  "{{vars.l}}",
  "{{#if vars.a}}",
  "{{else}}",
  "{{/if}}",
  "{{#each vars.l}}",
  "{{/each}}",
  "{{this}}",
  "{{@index}}",
  "{{../x}}",
  "{{> ",
  "{{!",
  "{{{",
  "{{json ",
  "{{lookup vars ",
  "{{#",
  "{{^",
  "{{*",
  "~",
  "vars.a",
  "1",
];
const CEL = [
  ..."()[]{}.,?:!-+/%<' 1",
  "vars",
  "vars.a",
  "vars.l",
  ".map(e, ",
  ".all(",
  "e",
  "has(",
  "size(",
  "null",
  "1.5",
  "'a'",
  "==",
  "&&",
  " in ",
  ".?",
  "dyn(",
  "cel.bind(",
  "b'",
  "1u",
  "steps",
];
const YAML = [
  ..."\n\t :-[]{}#&*!|>'\"",
  "null",
  "~",
  "1",
  "true",
  "{{",
  "}}",
  "<<: ",
  "steps: ",
  "with: ",
  "__proto__: ",
  "$ref: ",
  "\n  - ",
];
const VARS = { a: "x'y", l: [1, "two"] };

test("templates in scripts", { timeout: PATIENCE }, async () => {
  const load = loader();
  const property = fc.asyncProperty(joined([...SHELL, ...TEMPLATE, ...Array(12).fill("{{vars.a}}")]), async (run) => {
    const workflow = await load(JSON.stringify({ vars: VARS, steps: [{ run }] }));
    const command = await refusedOrRead(() => workflow?.body.steps[0].action.command.evaluate({ vars: VARS }));
    expect(command?.script ?? "").not.toContain(VARS.a);
  });
  await fc.assert(property, options);
});

test("CEL", { timeout: PATIENCE }, async () => {
  const load = loader();
  const property = fc.asyncProperty(joined(CEL, 7), async (value) => {
    const workflow = await load(JSON.stringify({ vars: VARS, steps: [], outputs: { value } }));
    await refusedOrRead(() => workflow?.outputs.value.evaluate({ vars: VARS, steps: {} }));
  });
  await fc.assert(property, options);
});

test("workflow files", { timeout: PATIENCE }, async () => {
  const load = loader();
  const faults = join(import.meta.dirname, "faults");
  const samples = readdirSync(faults).map((name) => mutated(readFileSync(join(faults, name, "w.yaml"), "utf8"), YAML));
  await fc.assert(
    fc.asyncProperty(fc.oneof(...samples), async (text) => {
      await load(text);
    }),
    options,
  );
});

test("the journal", { timeout: PATIENCE }, async () => {
  const box = withWorkflow("steps: [{for_each: [1], steps: [{run: 'false', retry: 1}]}, {needs: [], approval: Go?}]");
  const { dir } = (await box.run()).json;
  const journal = join(dir, "journal.jsonl");
  const damaged = mutated(readFileSync(journal, "utf8"), ["\n", "\0", '"', "null", "{}", "}\n{", "7", '","x":"']);
  const property = fc.asyncProperty(damaged, async (text) => {
    writeFileSync(journal, text);
    await refusedOrRead(() => readRun(dir));
  });
  await fc.assert(property, options);
});

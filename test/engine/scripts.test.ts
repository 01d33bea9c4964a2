import fc from "fast-check";
import { expect, test } from "vitest";
import { runYaml, withWorkflow } from "../rig/workflow.ts";

const NASTY = [
  "'",
  '"',
  "\\",
  "`log ran`",
  "$(log ran)",
  "${HOME}",
  "$",
  "\n",
  "\nEND\n",
  "; log ran #",
  " ",
  "*",
  "~",
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...NASTY, "{{item}}", "!", "\t", "\r", "%s", "é🙂"), fc.string({ maxLength: 4 })))
  .map((parts) => parts.join(""));

const QUOTINGS = [
  "printf '<%s>' {{item}}",
  "printf '<%s>' \"{{item}}\"",
  "printf '<%s>' '{{item}}'",
  "printf %s '<'{{item}}\">\"",
  "printf %s \"$(printf '<%s>' {{item}})\"",
  'printf %s "$(printf \'<%s>\' "{{item}}")"',
  "value={{item}}; printf '<%s>' \"$value\"",
  "# it's {{item}}\nprintf '<%s>' {{item}}",
  "case a in a) printf '<%s>' {{item}} ;; esac",
  'printf %s "$(cat <<END\n<{{item}}>\nEND\n)"',
  "printf %s \"$(cat <<< '<'{{item}}'>')\"",
];

test("any text arrives as the same bytes in each kind of quoting, and nothing in it runs", async () => {
  const values = ["", ...NASTY, ...fc.sample(text, { seed: 1, numRuns: 100 })];
  const script = QUOTINGS.join("\nprintf '\\0'\n");
  const box = withWorkflow(
    JSON.stringify({
      steps: [
        { id: "answer", run: "cat values.json", with: { schema: { type: "array", items: { type: "string" } } } },
        { id: "each", for_each: "steps.answer.data", run: script },
      ],
      outputs: { printed: "steps.each.items.map(e, e.stdout)" },
    }),
  ).write({ "values.json": JSON.stringify(values) });

  const { json } = await box.run("--quiet");
  expect(json.error).toBe(null);
  expect(json.outputs.printed.map((printed) => printed.split("\0"))).toEqual(
    values.map((value) => QUOTINGS.map(() => `<${value}>`)),
  );
  expect(box.ran()).toEqual([]);
});

test("a bare list is one word per element, and a quoted one is JSON", async () => {
  const { outputs } = await runYaml(`
    vars: {list: [a b, "*"], none: []}
    steps:
      - id: a
        run: printf '<%s>' {{vars.list}} {{vars.none}} "{{vars.list}}"
    outputs: {out: steps.a.stdout}`);
  expect(outputs.out).toBe('<a b><*><["a b","*"]>');
});

test("null in a script is an error, and the script does not start", async () => {
  const { error, ran } = await runYaml(`
    inputs: {dir: {required: false}}
    steps:
      - run: log {{inputs.dir}}/`);
  expect([error.message, ran]).toEqual([expect.stringContaining("{{inputs.dir}} is null"), []]);
});

test("a value too large for the environment points to with.stdin", async () => {
  const { error } = await runYaml(`
    steps:
      - {id: a, run: seq 100000}
      - run: echo {{steps.a.stdout}}`);
  expect(error).toMatchObject({ code: "value_too_large", message: expect.stringContaining("with.stdin") });
});

const EVALUATING = [
  "eval {{X}}",
  'eval "echo {{X}}"',
  "sh -c {{X}}",
  "bash -lc 'echo {{X}}'",
  "echo $(( {{X}} + 1 ))",
  "(( {{X}} ))",
  "[[ {{X}} -eq 1 ]]",
  "echo `echo {{X}}`",
  "cat <<'END'\n{{X}}\nEND",
  "let n={{X}}",
  "echo ${list[{{X}}]}",
  "trap {{X}} EXIT",
  "{{X}}",
];

test("text is refused before the run wherever the shell would evaluate it", async () => {
  const steps = EVALUATING.map((script) => ({ run: script.replace("X", "inputs.text") }));
  const { diagnostics } = await runYaml(
    `inputs: {text: {default: a}}\nsteps:\n${steps.map((step) => `- ${JSON.stringify(step)}\n`).join("")}`,
  );
  expect(diagnostics.map(({ line }) => EVALUATING[line - 3])).toEqual(EVALUATING);
});

test("in those places, a value of unknown type must turn out to be a number", async () => {
  const result = await runYaml(`
    steps:
      - id: a
        run: echo '[41, "x[$(log ran)]"]'
        with: {schema: {}}
      - id: each
        for_each: steps.a.data
        run: echo $(( {{item}} + 1 ))
    outputs: {sum: "steps.each.items[0].stdout"}`);
  expect([result.outputs.sum, result.error.code, result.ran]).toEqual(["42", "unsafe_value", []]);
});

test("a command that is data runs when the workflow says so", async () => {
  const { ran } = await runYaml('steps: [{run: [bash, -c, "{{project.test}}"]}]', {
    ".flow/config.yaml": "project: {test: log a && log b}",
  });
  expect(ran).toEqual(["a", "b"]);
});

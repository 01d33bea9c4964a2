import fc from "fast-check";
import { expect, test } from "vitest";
import { createCompiler } from "../../../engine/schema/compiler.ts";
import { toContract } from "../../../steps/agent/contract.ts";
import { toNativeSchema } from "../../../tools/agents/native-schema.ts";
import { fillNulls, strictModeFault } from "../../rig/model-server/strict-mode.ts";

/** A schema that strict mode can express, and a value that fits it. */
const { sample } = fc.letrec((tie) => ({
  sample: fc.oneof({ maxDepth: 3 }, tie("scalar"), tie("object"), tie("list"), tie("union")),
  scalar: fc.constantFrom(
    { schema: { type: "string", minLength: 1, format: "uri" }, value: "a" },
    { schema: { type: "integer", minimum: 0 }, value: 0 },
    { schema: { enum: ["a", 1] }, value: 1 },
    { schema: { const: false }, value: false },
  ),
  list: tie("sample").map(({ schema, value }) => ({ schema: { items: schema, uniqueItems: true }, value: [value] })),
  union: tie("sample").map(({ schema, value }) => ({ schema: { anyOf: [schema, { const: "other" }] }, value })),
  object: fc.tuple(tie("sample"), tie("sample"), tie("sample")).map(([needed, given, absent]) => ({
    schema: { required: ["needed"], properties: { needed: needed.schema, given: given.schema, absent: absent.schema } },
    value: { needed: needed.value, given: given.value },
  })),
}));

test("strict mode accepts the converted schema, and an answer under it reads back as the value that was meant", async () => {
  const compiler = createCompiler();
  const property = fc.asyncProperty(sample, async ({ schema, value }) => {
    const { schema: strict, wrapper } = toNativeSchema(schema, "strict");
    expect(strictModeFault(strict)).toBeUndefined();

    const answer = fillNulls(wrapper ? { [wrapper]: value } : value, strict);
    expect(compiler.validate(strict, answer)).toBe(true);
    expect((await toContract(schema)).read(JSON.stringify(answer), wrapper)).toEqual({ data: value });
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([
  { type: "object" },
  { properties: { a: {} } },
  { properties: { a: { type: "array" } } },
  { properties: { a: { type: "string" } }, additionalProperties: true },
  { allOf: [{ properties: { a: { type: "string" } } }] },
  { properties: { a: { $ref: "other.json" } } },
])("%j has no strict form", (schema) => {
  expect(toNativeSchema(schema, "strict")).toBeUndefined();
});

test("a rule that a backend would refuse is told to the model in words", () => {
  const { schema } = toNativeSchema({ type: "string", description: "A name", maxLength: 9 }, "strict");
  expect(schema.properties.answer).toEqual({ type: "string", description: "A name (maxLength: 9)" });
});

test.each([
  [{ type: "array", items: { type: "string" } }, "root"],
  [{ type: "object", properties: {}, required: [] }, "additionalProperties"],
  [{ type: "object", properties: { a: { type: "string" } }, required: [], additionalProperties: false }, "required"],
  [{ type: "object", properties: { a: {} }, required: ["a"], additionalProperties: false }, "type"],
])("the scripted server's strict mode refuses %j", (schema, rule) => {
  expect(strictModeFault(schema)).toContain(rule);
});

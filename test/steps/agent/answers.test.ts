import fc from "fast-check";
import { expect, test } from "vitest";
import { findJson } from "../../../steps/agent/find-json.ts";
import { tidy } from "../../../steps/agent/tidy.ts";

test.each([
  ['Here it is:\n```json\n{"a": "```"}\n```\nAnything else?', { a: "```" }],
  ['In `if (x) {` I found {"a": "}"} and no more.', { a: "}" }],
  ['[The docs](x) show {"a": []}, so:\r\n{"a": [1, 2]}\r\nand not {"a": []}.', { a: [1, 2] }],
  ['The list:\n[\n  {"a": 1}\n]', [{ a: 1 }]],
  ["None:\n[]", []],
  ['```\n"yes"\n```', "yes"],
])("the JSON is found in %j", (message, value) => {
  expect(findJson(message)).toEqual(value);
});

test.each([
  ["I could not run int[] x = {}; see [1].", "no JSON"],
  ["[ ] still to do", "no JSON"],
  ['{"findings": [{"findings": []}, {"title": "cut sh', "broken"],
  ['Not {"findings": []} but {"findings": [{title: "unquoted"}]}', "broken"],
])("nothing in %j passes for an answer", (message, cause) => {
  expect(() => findJson(message)).toThrow(cause);
});

test("any object survives the prose around it, and no part of it passes for the whole", () => {
  const object = fc.dictionary(fc.string(), fc.jsonValue(), { minKeys: 1 });
  const property = fc.property(object, fc.nat(2), fc.nat(), (value, indent, cut) => {
    const json = JSON.stringify(value, null, indent);
    expect(JSON.stringify(findJson(`My answer: ${json}\nThat is all.`))).toBe(JSON.stringify(value));
    expect(() => findJson(`My answer: ${json.slice(0, cut % json.length)}`)).toThrow();
  });
  fc.assert(property, { seed: 1 });
});

const A = { properties: { a: { type: "integer" } } };

test.each([
  ["an undeclared field goes", { items: A }, [{ a: 1, b: 2, constructor: 3 }], [{ a: 1 }]],
  ["null for an optional field goes", { anyOf: [A, { type: "string" }] }, { a: null }, {}],
  ["null stays where it is allowed", { properties: { a: { anyOf: [A, { type: "null" }] } } }, { a: null }],
  ["null stays where anything is allowed", { properties: { a: {} } }, { a: null }],
  ["an open object keeps its fields", { ...A, additionalProperties: true }, { b: 2 }],
  ["a closed object keeps them, to be refused", { ...A, additionalProperties: false }, { b: 2 }],
  ["a field that a branch declares stays", { ...A, allOf: [{ properties: { b: {} } }] }, { b: 2 }],
  ["a field that is only required stays", { ...A, required: ["b"] }, { b: 2 }],
])("in an answer, %s", (_, schema, answer, tidied = answer) => {
  expect(tidy(answer, schema)).toEqual(tidied);
});

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT } from "./rig/sandbox.ts";
import { withWorkflow } from "./rig/workflow.ts";

const ajv = new Ajv({ strict: false, allErrors: true });
const validators = {};
function faultsOf(name, value) {
  validators[name] ??= ajv.compile(JSON.parse(readFileSync(join(ROOT, `schemas/${name}.json`), "utf8")));
  return validators[name](value) ? [] : validators[name].errors;
}

test("the schemas and the step reference are up to date", () => {
  const { stderr, status } = spawnSync("node", ["scripts/generate.mjs", "--check"], { cwd: ROOT, encoding: "utf8" });
  expect([stderr, status]).toEqual(["", 0]);
});

test("an editor finds no fault in what ships", () => {
  for (const folder of ["workflows", "profiles", "examples"]) {
    for (const file of readdirSync(join(ROOT, folder), { recursive: true }).filter((name) => name.endsWith(".yaml"))) {
      const schema = folder === "profiles" ? "profile" : file.endsWith(".test.yaml") ? "test" : "workflow";
      const value = parse(readFileSync(join(ROOT, folder, file), "utf8"), { merge: true });
      expect([file, faultsOf(schema, value)]).toEqual([file, []]);
    }
  }
});

test("an editor knows each step type's `with`, at any depth, and lets plugins and templates pass", () => {
  const nested = (step) => faultsOf("workflow", { steps: [{ steps: [step] }] });
  expect(nested({ uses: "agent.run", with: { prompt: 1, access: "{{inputs.access}}" }, retry: "{{x}}" })).toEqual([]);
  expect(nested({ uses: "acme.deploy", with: { anything: 1 } })).toEqual([]);
  expect(nested({ uses: "agent.run", with: { prompt: "a", acess: "read" } })[0].params).toEqual({
    additionalProperty: "acess",
  });
  expect(nested({ uses: "agent.run", with: { prompt: "a", access: "all" } })[0].keyword).toBe("enum");
});

test("every kind of result fits the result's schema", async () => {
  for (const workflow of ["steps: [{run: 'false'}]", "steps: [{approval: Go?}]", "steps: [{rnu: x}]"]) {
    expect(faultsOf("result", (await withWorkflow(workflow).run()).json)).toEqual([]);
  }
});

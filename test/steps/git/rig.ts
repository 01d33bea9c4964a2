import { join } from "node:path";

/** Runs one step. Returns the process, with the step's fields as `step`. */
export async function runStep(box, uses, values = {}, options = {}) {
  const file = join(box.root, "step.yaml");
  box.write({ [file]: JSON.stringify({ steps: [{ id: "it", uses, with: values }], outputs: { it: "steps.it" } }) });
  const run = await box.flow(["run", file], options);
  return Object.assign(run, { step: run.json.outputs?.it });
}

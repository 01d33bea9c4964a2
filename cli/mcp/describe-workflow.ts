import { below, InvalidError } from "../../engine/diagnostics.ts";
import { isMap } from "../../engine/json.ts";
import { loadInputs } from "../../engine/workflow/inputs.ts";
import { Loader } from "../../engine/workflow/loader.ts";
import type { Setup } from "../../engine/workflow/setup.ts";
import { parseYaml } from "../../engine/yaml/parse.ts";

/**
 * A workflow's description and inputs, without its steps. A client lists the tools whenever it starts, and checking
 * every workflow would take seconds and load the project's plugins.
 */
export async function describeWorkflow(name: string, file: string, setup: Setup) {
  const loader = new Loader(setup);
  const source = setup.sources.read(file);
  const parsed = parseYaml(source, loader.report);
  const written = isMap(parsed) ? parsed : {};
  const declared = isMap(written.inputs) ? written.inputs : {};
  const { schema } = await loadInputs(declared, String(written.name ?? name), below({ source }, "inputs"), loader);
  if (loader.faults.length > 0) throw new InvalidError("invalid_workflow", loader.faults);
  return { description: String(written.description || `Run the workflow ${name}.`), inputSchema: schema };
}

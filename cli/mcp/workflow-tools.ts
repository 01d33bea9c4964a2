import { FlowError } from "../../engine/errors.ts";
import { digest } from "../../engine/hash.ts";
import { Sources } from "../../engine/sources.ts";
import { oneLine } from "../../engine/text.ts";
import { resolveInputs } from "../../engine/workflow/inputs.ts";
import { loadWorkflow } from "../../engine/workflow/loader.ts";
import { inLayers, workflowNames } from "../../engine/workflow/lookup.ts";
import type { Setup } from "../../engine/workflow/setup.ts";
import { detach } from "../../library/detach.ts";
import { loadSetup, type Project } from "../../library/project.ts";
import { toReply } from "./reply.ts";
import type { Tool } from "./tool.ts";

/** What model APIs accept, with room for the prefix that a client adds. */
const TOOL_NAME = /^[\w-]{1,48}$/;

/** A tool for each workflow in the layers. `taken` are the names of the other tools. */
export function workflowTools(project: Project, taken: string[]): Tool[] {
  const sources = new Sources(project.layers);
  let setup: Promise<Setup> | undefined;
  return workflowNames(sources)
    .sort()
    .map((name): Tool => {
      const file = sources.first(inLayers(name, sources)) as string;
      const load = async () => {
        setup ??= loadSetup(project.layers);
        return loadWorkflow(file, await setup);
      };
      return {
        name: TOOL_NAME.test(name) && !taken.includes(name) ? name : disguise(name),

        async describe() {
          try {
            const { description, inputs } = await load();
            return { description: description || `Run the workflow ${name}.`, inputSchema: inputs.schema };
          } catch (thrown) {
            // One broken file hides no other tool, and a call of this one gives all of its faults.
            if (!(thrown instanceof FlowError)) throw thrown;
            return {
              description: `This workflow cannot run: ${oneLine(thrown.message, 300)}`,
              inputSchema: { type: "object" },
            };
          }
        },

        async call(inputs, follow) {
          // Here, and not in the detached process, so that a refusal keeps its diagnostics.
          resolveInputs((await load()).inputs, inputs);
          return toReply(await follow(await detach({ type: "start", project, file, inputs })));
        },
      };
    });
}

function disguise(name: string): string {
  return `${name.replace(/[^\w-]/g, "_").slice(0, 43)}_${digest(name).slice(0, 4)}`;
}

import { resolve } from "node:path";
import { FlowError } from "../engine/errors.ts";
import { loadWorkflow } from "../engine/workflow/loader.ts";
import { inLayers, unknownWorkflow } from "../engine/workflow/lookup.ts";
import type { Workflow } from "../engine/workflow/model.ts";
import type { Setup } from "../engine/workflow/setup.ts";
import { loadSetup, type Project } from "./project.ts";

/** A workflow that has passed the checker, with where it was loaded. */
export interface Loaded {
  project: Project;
  setup: Setup;
  workflow: Workflow;
}

/** `reference` is a path if that file exists, and otherwise a name. */
export async function load(reference: string, project: Project): Promise<Loaded> {
  const setup = await loadSetup(project.layers);
  const mayBePath = !project.isGuarded || /^\.?\//.test(reference);
  const path = setup.sources.first([
    ...(mayBePath ? [resolve(project.cwd, reference)] : []),
    ...inLayers(reference, setup.sources),
  ]);
  if (path) return { project, setup, workflow: await loadWorkflow(path, setup) };

  const advice = mayBePath ? "" : " With --config-from, a path must start with ./ or /.";
  const message = unknownWorkflow(reference, setup.sources) + advice;
  throw new FlowError("invalid_workflow", message);
}

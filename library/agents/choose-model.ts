import type { Config } from "../../engine/config.ts";
import { invalidInput } from "../../engine/errors.ts";
import { suggest } from "../../engine/text.ts";
import { findBackend } from "../../tools/agents/find-backend.ts";
import { installedBackends } from "../../tools/agents/installed.ts";
import { EFFORTS, formatModel, type Model, parseModel } from "../../tools/agents/model.ts";
import type { Project } from "../project.ts";
import { listModels } from "./models.ts";

export interface ModelChanges {
  /** Another backend resets the model. */
  backend?: string;
  /** A name within the backend. */
  model?: string | null;
  effort?: string | null;
}

/** The model after these changes. One that its backend does not have is refused. */
export async function chooseModel(old: Model, changes: ModelChanges, project: Project, config: Config): Promise<Model> {
  const { backend = old.backend, effort = old.effort } = changes;
  const { model: name = backend === old.backend ? old.name : null } = changes;
  findBackend(backend, config.backends);
  if (effort && !EFFORTS.includes(effort))
    throw invalidInput(`Unknown effort "${effort}". ${suggest(effort, EFFORTS)}`);
  const model = parseModel(formatModel({ backend, name: name ?? undefined, effort: effort ?? undefined }));

  const isNew = backend !== old.backend || model.name !== old.name;
  const canAsk = installedBackends(process.env as Record<string, string>, config.backends).includes(backend);
  const names = model.name && isNew && canAsk && (await listModels(project, backend))?.map((each) => each.name);
  if (!names || names.includes(model.name as string)) return model;
  throw invalidInput(
    `${backend} has no model "${model.name}". ${suggest(model.name as string, names)} ` +
      `To use one that "flow agents models ${backend}" does not list, write it in config.yaml.`,
  );
}

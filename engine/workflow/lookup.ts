import { dirname, join, resolve } from "node:path";
import type { Sources } from "../sources.ts";
import { suggest } from "../text.ts";

const EXTENSION = /\.ya?ml$/;

export function workflowNames(sources: Sources): string[] {
  const files = sources.list("workflows").filter((file) => EXTENSION.test(file) && !/\.test\.ya?ml$/.test(file));
  return [...new Set(files.map(withoutExtension))];
}

export function withoutExtension(file: string): string {
  return file.replace(EXTENSION, "");
}

/** Where a workflow of this name could be. */
export function inLayers(name: string, sources: Sources): string[] {
  const base = join("workflows", withoutExtension(name));
  return /^\.{0,2}\//.test(name) ? [] : sources.inLayers(`${base}.yaml`, `${base}.yml`);
}

/** A plain name is looked up in the layers first, so that an edited copy wins over the shipped file next door. */
export function findSubWorkflow(reference: string, from: string, sources: Sources): string | null {
  const path = resolve(dirname(from), reference);
  const named = inLayers(reference, sources);
  return sources.first(EXTENSION.test(reference) ? [path, ...named] : [...named, `${path}.yaml`, `${path}.yml`]);
}

/** Likewise, a workflow that lives in a layer takes each partial from the first layer that has it. */
export function findPartial(name: string, from: string, sources: Sources): string | null {
  const beside = resolve(dirname(from), name);
  const layered = sources.inLayers(join("workflows", name));
  return sources.first(layered.includes(beside) ? layered : [beside, ...layered]);
}

export function unknownWorkflow(reference: string, sources: Sources): string {
  if (reference.includes("/")) return `There is no workflow file ${reference}.`;
  return `There is no workflow "${reference}". ${suggest(withoutExtension(reference), workflowNames(sources))}`;
}

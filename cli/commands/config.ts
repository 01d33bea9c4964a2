import { describePlace, displayPath } from "../../engine/diagnostics.ts";
import { stateRoot } from "../../engine/record/paths.ts";
import { loadSetup, openProject, type ProjectOptions } from "../../library/project.ts";
import { print, printJson, printTable } from "../output/streams.ts";

export async function config(flags: ProjectOptions & { json?: boolean }): Promise<void> {
  const { layers } = await openProject(flags);
  const setup = await loadSetup(layers);
  const settings = [...setup.settings.values()]
    .sort((a, b) => a.key.localeCompare(b.key))
    .map(({ key, value, place }) => ({
      key,
      value,
      layer: setup.sources.layerOf(place.source.path)?.name ?? "",
      place: describePlace(place),
    }));
  if (flags.json) return printJson({ settings, layers, state_dir: stateRoot() });

  const rows = settings.map(({ key, value, layer }) => [key, layer, JSON.stringify(value)]);
  if (rows.length > 0) printTable([["SETTING", "LAYER", "VALUE"], ...rows]);
  else print("Nothing is set. Settings go in a layer's config.yaml.");
  print("\n");
  printTable([["LAYER", "FOLDER"], ...layers.map(({ name, dir }) => [name, displayPath(dir)])]);
  print(`\nRuns are kept in ${stateRoot()}`);
}

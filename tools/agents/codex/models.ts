import type { Backend } from "../backend.ts";
import { parseLines } from "../json-lines.ts";

interface Catalog {
  models?: {
    slug: string;
    description: string;
    visibility: string;
    supported_reasoning_levels: { effort: string }[];
  }[];
}

export const codexModels: Backend["models"] = {
  command: { file: "codex", args: ["debug", "models"] },

  read: (stdout) =>
    parseLines(stdout)
      .flatMap(({ models = [] }: Catalog) => models)
      .filter(({ visibility }) => visibility === "list")
      .map(({ slug, description, supported_reasoning_levels: levels }) => {
        return { name: slug, description, efforts: levels.map(({ effort }) => effort) };
      }),
};

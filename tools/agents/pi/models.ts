import type { Backend } from "../backend.ts";
import { parseLines } from "../json-lines.ts";

interface Reply {
  data?: { models?: { provider: string; id: string; name: string }[] };
}

/** Those of the providers that pi has credentials for. */
export const piModels: Backend["models"] = {
  command: { file: "pi", args: ["--mode", "rpc", "--no-session"], stdin: '{"type":"get_available_models"}\n' },

  read: (stdout) =>
    parseLines(stdout)
      .flatMap((line: Reply) => line.data?.models ?? [])
      .map(({ provider, id, name }) => ({ name: `${provider}/${id}`, description: name, efforts: null })),
};

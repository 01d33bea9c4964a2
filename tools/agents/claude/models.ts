import type { Backend } from "../backend.ts";
import { parseLines } from "../json-lines.ts";

interface Reply {
  response?: { response?: { models?: Listed[] } };
}

interface Listed {
  value: string;
  resolvedModel?: string;
  description: string;
  supportedEffortLevels?: string[];
}

/** claude lists its models in its reply to the handshake that opens a streamed conversation. */
export const claudeModels: Backend["models"] = {
  command: {
    file: "claude",
    args: [
      ...["--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"],
      ...["--setting-sources", "user", "--strict-mcp-config", "--no-session-persistence"],
    ],
    stdin: `${JSON.stringify({ type: "control_request", request_id: "models", request: { subtype: "initialize" } })}\n`,
  },

  read(stdout) {
    const listed = parseLines(stdout)
      .flatMap((line: Reply) => line.response?.response?.models ?? [])
      .filter(({ value }) => value !== "default");
    const aliases = listed.map(({ value, description, supportedEffortLevels: efforts = null }) => {
      return { name: value, description, efforts };
    });
    const versions = listed.flatMap(({ value, resolvedModel: name, supportedEffortLevels: efforts = null }) => {
      return name && name !== value ? { name, description: `What ${value} is today`, efforts } : [];
    });
    return [...aliases, ...versions];
  },
};

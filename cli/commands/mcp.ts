import { toDelay } from "../../engine/duration.ts";
import { openProject, type ProjectOptions } from "../../library/project.ts";
import { serveTools } from "../mcp/server.ts";
import { tell } from "../output/streams.ts";

export async function mcp({ wait, configFrom }: ProjectOptions & { wait: string }): Promise<void> {
  const patienceMs = toDelay(wait);
  const project = await openProject({ configFrom });
  if (process.stdin.isTTY) tell("flow mcp is for an agent to start: claude mcp add flow -- flow mcp\nCtrl-D ends it.");
  await serveTools(project, patienceMs);
}

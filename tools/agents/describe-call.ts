import { isMap } from "../../engine/json.ts";
import type { ToolCall } from "./backend.ts";

/** The argument that says most about a tool call, under the names that agents give it. */
const SUBJECTS = ["command", "pattern", "file_path", "filePath", "path", "query", "url", "description"];

/** Such as `Read src/main.ts`. */
export function describeCall({ tool, input }: ToolCall, cwd: string): string {
  const subject = isMap(input) && SUBJECTS.map((name) => input[name]).find((value) => typeof value === "string");
  return subject ? `${tool} ${subject.replaceAll(`${cwd}/`, "")}` : tool;
}

import type { CallToolResult, Tool as Listing } from "@modelcontextprotocol/sdk/types.js";
import type { Fields } from "../../engine/json.ts";
import type { Follow } from "./follow.ts";

export interface Tool {
  name: string;
  describe(): Promise<Pick<Listing, "description" | "inputSchema" | "annotations">>;
  call(values: Fields, follow: Follow): Promise<CallToolResult>;
}

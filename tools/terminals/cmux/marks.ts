import { join } from "node:path";
import { loadRecord, saveRecord, sessionFolder } from "../store.ts";

/** Which surfaces make up a session. cmux has no place to note that on the surfaces themselves. */
export interface Marks {
  /** A workspace that flow created, splits in the workspace that flow ran in, or a workspace of the user's. */
  kind: "workspace" | "split" | "borrowed";
  workspace: string;
  /** UUIDs by name. */
  panes: Record<string, string>;
}

export function loadMarks(session: string): Marks | null {
  return loadRecord(marksFile(session));
}

export function saveMarks(session: string, marks: Marks): void {
  saveRecord(marksFile(session), marks);
}

function marksFile(session: string): string {
  return join(sessionFolder(session), "cmux.json");
}

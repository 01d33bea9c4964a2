import { problem } from "../ending.ts";
import { poll } from "../poll.ts";
import { type Cmux, type Surface, surfacesOf, type Workspace } from "./cmux.ts";

/** The surface with this ref, or the first of the workspace with it. A new one is listed only a moment later. */
export async function awaitSurface(cmux: Cmux, ref: string): Promise<{ workspace: Workspace; surface: Surface }> {
  const found = await poll({ signal: cmux.host.signal, everyMs: 100, forMs: 5000 }, async () => {
    for (const workspace of await cmux.workspaces()) {
      const surface = surfacesOf(workspace).find((surface) => surface.ref === ref || workspace.ref === ref);
      if (surface) return { workspace, surface };
    }
  });
  if (!found) throw problem("undelivered", `cmux said that it made ${ref}, but does not list it. Nothing was sent.`);
  return found;
}

import type { NewPane } from "../backend.ts";
import { type Listed, PANE_FORMAT, toLabel, toListed } from "./listing.ts";
import { literal, type Tmux } from "./tmux.ts";

/** Opens a pane with `new-session`, `new-window` or `split-window`, without the focus. `then` runs in the same call. */
export async function openPane(
  tmux: Tmux,
  how: string[],
  session: string,
  { name, cwd, script }: NewPane,
  then: string[][] = [],
): Promise<Listed> {
  const command = [...how, "-d", "-P", "-F", PANE_FORMAT, "-c", literal(cwd), "--", ...script, toLabel(session, name)];
  return toListed(await tmux.run([command, ...then]));
}

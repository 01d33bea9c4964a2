import type { NewPane } from "../backend.ts";
import { type Listed, MARKS, PANE_FORMAT, toListed } from "./listing.ts";
import { literal, type Tmux } from "./tmux.ts";

/** Opens a pane with `new-session`, `new-window` or `split-window`, without the focus, and marks it as flow's. */
export async function openPane(tmux: Tmux, how: string[], session: string, pane: NewPane): Promise<Listed> {
  const command = [...how, "-d", "-P", "-F", PANE_FORMAT, "-c", literal(pane.cwd), "--", ...pane.script];
  const listed = toListed(await tmux.run([command]));
  await tmux.ask([
    ...namePane(listed.id, session, pane.name),
    ["set-option", "-p", "-t", listed.id, MARKS.opened, "1"],
    ...(how[0] === "new-session" ? [["set-option", "-t", listed.tmuxSessionId, MARKS.owned, "1"]] : []),
  ]);
  return listed;
}

export function namePane(id: string, session: string, name: string): string[][] {
  return [
    ["set-option", "-p", "-t", id, MARKS.session, session],
    ["set-option", "-p", "-t", id, MARKS.pane, name],
  ];
}

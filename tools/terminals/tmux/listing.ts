import type { Tmux } from "./tmux.ts";

/** Flow's marks are options, which die with their pane or session. Any program can overwrite a title. */
export const MARKS = {
  /** On a pane: the flow session that it belongs to, and its name there. */
  session: "@flow_session",
  pane: "@flow_pane",
  /** On a pane that flow opened. */
  opened: "@flow_opened",
  /** On a tmux session that flow created. */
  owned: "@flow_owned",
};

const FIELDS = {
  id: "#{pane_id}",
  tty: "#{pane_tty}",
  width: "#{pane_width}",
  height: "#{pane_height}",
  isDead: "#{?pane_dead,1,}",
  isActive: "#{?#{&&:#{pane_active},#{window_active}},1,}",
  session: `#{${MARKS.session}}`,
  pane: `#{${MARKS.pane}}`,
  isOpened: `#{${MARKS.opened}}`,
  isOwned: `#{${MARKS.owned}}`,
  tmuxSessionId: "#{session_id}",
  tmuxSession: "#{session_name}",
};

/** A flag is empty when it is false. */
export type Listed = Record<keyof typeof FIELDS, string>;

export const PANE_FORMAT = Object.values(FIELDS).join("\t");

export async function listPanes(tmux: Tmux): Promise<Listed[]> {
  const printed = await tmux.ask([["list-panes", "-a", "-F", PANE_FORMAT]]);
  return printed ? printed.split("\n").map(toListed) : [];
}

export function toListed(line: string): Listed {
  const values = line.split("\t");
  return Object.fromEntries(Object.keys(FIELDS).map((field, index) => [field, values[index] ?? ""])) as Listed;
}

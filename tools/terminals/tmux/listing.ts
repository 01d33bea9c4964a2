import type { Tmux } from "./tmux.ts";

// A pane's label says which session it belongs to, and its name there. A pane that flow opens has it as the last word
// of its command, so it is never without one. A pane of the user's gets an option. Any program can overwrite a title.

export const LABEL_OPTION = "@flow_label";
/** On a tmux session that flow created. */
export const OWNED_OPTION = "@flow_owned";
const LABEL = /\bflow:([\w-]+):([\w-]+)$/;

const FIELDS = {
  id: "#{pane_id}",
  tty: "#{pane_tty}",
  width: "#{pane_width}",
  height: "#{pane_height}",
  isDead: "#{?pane_dead,1,}",
  isActive: "#{?#{&&:#{pane_active},#{window_active}},1,}",
  isOwned: `#{${OWNED_OPTION}}`,
  tmuxSessionId: "#{session_id}",
  tmuxSession: "#{session_name}",
  givenLabel: `#{${LABEL_OPTION}}`,
  command: "#{pane_start_command}",
};

/** A flag that is a string is empty when it is false. */
export type Listed = Record<keyof typeof FIELDS, string> & { session: string; pane: string; isOpenedByFlow: boolean };

export const PANE_FORMAT = Object.values(FIELDS).join("\t");

export async function listPanes(tmux: Tmux): Promise<Listed[]> {
  const printed = await tmux.ask([["list-panes", "-a", "-F", PANE_FORMAT]]);
  return printed ? printed.split("\n").map(toListed) : [];
}

export function toListed(line: string): Listed {
  const values = line.split("\t");
  const fields = Object.fromEntries(Object.keys(FIELDS).map((field, index) => [field, values[index] ?? ""]));
  const opened = LABEL.exec(fields.command ?? "");
  const [, session = "", pane = ""] = opened ?? LABEL.exec(fields.givenLabel ?? "") ?? [];
  return { ...fields, session, pane, isOpenedByFlow: opened !== null } as Listed;
}

export function toLabel(session: string, pane: string): string {
  return `flow:${session}:${pane}`;
}

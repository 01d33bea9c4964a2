import { quote } from "../../../engine/process/quote.ts";
import { MAIN_PANE, type NewPane, type Pane, type Place, type Session, type Status } from "../backend.ts";
import { LABEL_OPTION, type Listed, toLabel } from "./listing.ts";
import { openPane } from "./open-pane.ts";
import { TmuxPane } from "./pane.ts";
import { showStatus } from "./status.ts";
import type { Tmux } from "./tmux.ts";

const DEFAULT_SOCKET = /^(\/private)?\/tmp\/tmux-\d+\/default$/;

/** A tmux session of this name, or the panes that bear the name within another. */
export class TmuxSession implements Session {
  readonly name: string;
  readonly attach: string;
  readonly isFlows: boolean;
  readonly holdsFlow: boolean;
  readonly panes = new Map<string, Pane>();
  readonly #tmux: Tmux;
  readonly #listed: [Listed, ...Listed[]];
  /** The id of the tmux session, if flow created it for this one alone. */
  readonly #owned: string | undefined;

  constructor(tmux: Tmux, name: string, listed: [Listed, ...Listed[]]) {
    const [first] = listed;
    const { TMUX_PANE } = tmux.host.env;
    this.name = name;
    this.#tmux = tmux;
    this.#listed = listed;
    this.#owned = first.isOwned && first.tmuxSession === name ? first.tmuxSessionId : undefined;
    this.isFlows = Boolean(this.#owned) || listed.every((pane) => pane.isOpenedByFlow);
    this.holdsFlow = listed.some(({ id }) => id === TMUX_PANE);

    const alive = listed.filter((pane) => !pane.isDead);
    for (const pane of alive) if (pane.session === name) this.#add(pane.pane, pane);
    const focused = alive.find((pane) => pane.isActive && !pane.session);
    if (focused && !this.isFlows && !this.panes.has(MAIN_PANE)) this.#add(MAIN_PANE, focused);

    const target = first.tmuxSession === name ? name : first.id;
    const socket = DEFAULT_SOCKET.test(tmux.socket) ? [] : ["-S", tmux.socket];
    this.attach = TMUX_PANE ? `tmux switch-client -t ${target}` : `tmux ${quote(...socket, "attach", "-t")} ${target}`;
  }

  async keepMain(): Promise<void> {
    const main = this.panes.get(MAIN_PANE);
    if (!main || this.isFlows) return;
    await this.#tmux.ask([["set-option", "-p", "-t", main.address.pane, LABEL_OPTION, toLabel(this.name, MAIN_PANE)]]);
  }

  async split(pane: NewPane, { of, split, size }: Place): Promise<void> {
    const target = this.panes.get(of)?.address.pane ?? this.#listed[0].id;
    const how = ["split-window", split === "right" ? "-h" : "-v", "-t", target, ...(size ? ["-l", `${size}%`] : [])];
    this.#add(pane.name, await openPane(this.#tmux, how, this.name, pane));
  }

  show(status: Status): Promise<void> {
    return showStatus(this.#tmux, this.name, this.#owned, status);
  }

  async close(): Promise<void> {
    if (this.#owned) await this.#tmux.ask([["kill-session", "-t", this.#owned]]);
    else for (const { id } of this.#listed) await this.#tmux.ask([["kill-pane", "-t", id]]);
  }

  #add(name: string, { id, tty }: Listed): void {
    this.panes.set(name, new TmuxPane(this.#tmux, id, tty));
  }
}

import which from "which";
import { FlowError } from "../../engine/errors.ts";
import type { Host, Screen, Terminal } from "./backend.ts";
import { toRows } from "./ending.ts";

/** `history` prints the scrollback too, where a dialog of long ago must not be taken for a present one. */
const SCREEN_ROWS = 50;
const KEYS = { enter: "\r", down: "\x1b[B" };

/** A zmx session keeps an agent alive when its pane closes. Flow talks to it directly, so it needs no pane. */
export class ZmxSession implements Terminal {
  readonly name: string;
  readonly #host: Host;

  constructor(host: Host, name: string) {
    this.name = name;
    this.#host = host;
  }

  static isInstalled({ env }: Host): boolean {
    return which.sync("zmx", { path: env.PATH, nothrow: true }) !== null;
  }

  async screen(): Promise<Screen | null> {
    const { stdout, exit_code } = await this.#host.exec("zmx", ["history", this.name]);
    return exit_code === 0 ? { rows: toRows(stdout.trimEnd()).slice(-SCREEN_ROWS) } : null;
  }

  canPaste(): boolean {
    return true;
  }

  paste(text: string): Promise<void> {
    return this.#send(`\x1b[200~${text}\x1b[201~`);
  }

  press(key: keyof typeof KEYS): Promise<void> {
    return this.#send(KEYS[key]);
  }

  async kill(): Promise<void> {
    await this.#run(["kill", this.name]);
  }

  #send(bytes: string): Promise<void> {
    return this.#run(["send", this.name], bytes);
  }

  async #run(args: string[], stdin?: string): Promise<void> {
    const { stderr, exit_code } = await this.#host.exec("zmx", args, { stdin });
    if (exit_code !== 0) throw new FlowError("terminal_failed", `zmx ${args[0]} failed: ${stderr}`);
  }
}

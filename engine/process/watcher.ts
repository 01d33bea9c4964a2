import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { SYSTEM_PATH } from "./pipes.ts";
import { SWEEP_AT_END, SWEEP_NOW } from "./sweep.ts";

/** A small shell that lives beside flow, and sweeps up after it however flow ends. */
export class Watcher {
  readonly #shell: ChildProcess;
  readonly #ended: Promise<unknown>;
  #told = "";

  constructor(scratchFolder: string) {
    this.#shell = startShell(SWEEP_AT_END, scratchFolder);
    this.#ended = once(this.#shell, "exit");
  }

  watch(marker: string, groups: Iterable<number>): void {
    const line = targets(marker, groups);
    if (line !== this.#told) this.#shell.stdin?.write(line);
    this.#told = line;
  }

  async sweepAndEnd(): Promise<void> {
    this.#shell.stdin?.end();
    await this.#ended;
  }
}

export async function sweep(marker: string, groups: Iterable<number>): Promise<void> {
  const shell = startShell(SWEEP_NOW);
  shell.stdin?.end(targets(marker, groups));
  await once(shell, "exit");
}

function targets(marker: string, groups: Iterable<number>): string {
  return `${[marker, ...groups].join(" ")}\n`;
}

/** It has a session of its own and no marker, so neither Ctrl-C nor an enclosing flow's sweep ends it early. */
function startShell(script: string, ...args: string[]): ChildProcess {
  const shell = spawn("/bin/sh", ["-c", script, "flow-watcher", ...args], {
    cwd: "/",
    env: { PATH: SYSTEM_PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  shell.stdin.on("error", () => {});
  return shell;
}

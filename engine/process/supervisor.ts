import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Exec, ExecOptions, ExecResult } from "./exec.ts";
import { Forkers } from "./forkers.ts";
import { launch } from "./launch.ts";
import { Output, withoutFinalNewlines } from "./output.ts";
import { type Pipe, Pipes } from "./pipes.ts";
import { sweep, Watcher } from "./watcher.ts";

const MARKER_PREFIX = "FLOW_MARKER_";
const PRUNE_MS = 1000;

/** On whose behalf a program runs. */
export interface Owner {
  /** A path such as `/3/17/`. Stopping a tag stops every tag that starts with it. */
  tag: string;
  cwd: string;
  env: Record<string, string | undefined>;
  signal?: AbortSignal;
}

/**
 * Starts and stops every process of a run. Each leads its own group and carries a marker in its environment,
 * which finds the descendants that left the group. A nested run adds a marker of its own and keeps this one.
 */
export class Supervisor {
  readonly #markerName = MARKER_PREFIX + randomBytes(6).toString("hex");
  readonly #groups = new Map<number, string>();
  readonly #forkers = new Forkers({ [this.#markerName]: "/forker/" });
  #started?: { folder: string; watcher: Watcher; pipes: Pipes; pruning: NodeJS.Timeout };
  #count = 0;

  async exec(owner: Owner, file: string, args: readonly string[] = [], options: ExecOptions = {}): Promise<ExecResult> {
    const signals = [owner.signal, options.signal].filter((signal) => signal !== undefined);
    for (const signal of signals) signal.throwIfAborted();
    const { folder, pipes } = this.#start();
    const number = ++this.#count;
    const tag = `${owner.tag}p${number}/`;

    let stopping: { reason: unknown; done: Promise<void> } | undefined;
    const stop = (reason: unknown): void => {
      stopping ??= { reason, done: this.stop(tag) };
    };
    const onAbort = (event: Event): void => stop((event.target as AbortSignal).reason);
    const connect = (output: Output): Pipe =>
      pipes.open(
        (chunk) => {
          try {
            options.onOutput?.();
            output.write(chunk);
          } catch (thrown) {
            stop(thrown);
          }
        },
        () => output.close(),
      );

    const textFile = options.stdin === undefined ? undefined : join(folder, `stdin-${number}`);
    if (textFile) writeFileSync(textFile, options.stdin ?? "");
    const outputs = [new Output(options.stdoutFile, options.onLine), new Output(options.stderrFile)] as const;
    const [stdoutPipe, stderrPipe] = [connect(outputs[0]), connect(outputs[1])];
    let exitCode: number;
    try {
      const cwd = resolve(owner.cwd, options.cwd ?? ".");
      const inherited = { ...owner.env, PWD: cwd, ...options.env };
      const env = options.outlivesRun ? withoutMarkers(inherited) : { ...inherited, [this.#markerName]: tag };
      const stdinFile = textFile ?? options.stdinFile;
      const request = [file, args, { cwd, env, stdinFile, stdout: stdoutPipe, stderr: stderrPipe }] as const;
      // A forker would hand down its own marker.
      const forked = options.outlivesRun ? undefined : await this.#forkers.launch(...request);
      const child = forked ?? launch(...request);
      if (child.pid) this.#groups.set(child.pid, tag);
      this.#tellWatcher();
      for (const signal of signals) {
        if (signal.aborted) stop(signal.reason);
        else signal.addEventListener("abort", onAbort);
      }
      exitCode = await child.exitCode;
      await stopping?.done;
      // The watcher hears of an empty group with the next news, which spares it a wake-up for each step.
      if (child.pid && (options.outlivesRun || !groupExists(child.pid))) this.#groups.delete(child.pid);
      if (options.outlivesRun) this.#tellWatcher();
    } finally {
      for (const signal of signals) signal.removeEventListener("abort", onAbort);
      stdoutPipe.drain();
      stderrPipe.drain();
      if (textFile) rmSync(textFile, { force: true });
    }

    const [stdout = "", stderr = ""] = outputs
      .map((output) => output.finish())
      .map(options.raw ? String : withoutFinalNewlines);
    if (stopping) throw stopping.reason;
    return { stdout, stderr, exit_code: exitCode };
  }

  /** Ends what was started under a tag, and all its descendants. */
  async stop(tag: string): Promise<void> {
    if (!this.#started) return;
    const groups = [...this.#groups].filter(([, owned]) => owned.startsWith(tag)).map(([group]) => group);
    await sweep(`${this.#markerName}=${tag}`, groups);
  }

  /** Ends everything that is left. */
  async close(): Promise<void> {
    if (!this.#started) return;
    const { watcher, pipes, pruning } = this.#started;
    clearInterval(pruning);
    this.#prune();
    await this.#forkers.close();
    await watcher.sweepAndEnd();
    pipes.close();
    this.#started = undefined;
  }

  #start(): { folder: string; pipes: Pipes } {
    if (this.#started) return this.#started;
    const folder = mkdtempSync(join(tmpdir(), "flow-"));
    const pruning = setInterval(() => this.#prune(), PRUNE_MS).unref();
    this.#started = { folder, watcher: new Watcher(folder), pipes: new Pipes(folder), pruning };
    this.#tellWatcher();
    return this.#started;
  }

  /** The number of a group that has emptied can be given to a stranger, so it must not stay on the list. */
  #prune(): void {
    for (const group of this.#groups.keys()) if (!groupExists(group)) this.#groups.delete(group);
    this.#tellWatcher();
  }

  #tellWatcher(): void {
    this.#started?.watcher.watch(`${this.#markerName}=/`, this.#groups.keys());
  }
}

/** Supervised processes for work outside any run. */
export async function withExec<Value>(cwd: string, work: (exec: Exec) => Promise<Value>): Promise<Value> {
  const supervisor = new Supervisor();
  try {
    return await work((...call) => supervisor.exec({ tag: "/", cwd, env: process.env }, ...call));
  } finally {
    await supervisor.close();
  }
}

/** An environment for a process that no run's sweep should find. */
export function withoutMarkers(env: Owner["env"]): Owner["env"] {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(MARKER_PREFIX)));
}

function groupExists(group: number): boolean {
  try {
    return process.kill(-group, 0);
  } catch {
    return false;
  }
}

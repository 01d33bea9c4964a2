import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { FlowError } from "../errors.ts";
import type { Launched, LaunchOptions } from "./launch.ts";
import { quote } from "./quote.ts";

type Env = LaunchOptions["env"];

/** A forker pays for its own start after about this many steps. */
const ALIKE_BEFORE_FORKING = 20;
const SET_FOR_EACH_STEP = /^(FLOW_\w+|PWD|OLDPWD)$/;
/** On macOS, the name of an exported function starts with `__BASH_FUNC`. */
const CHANGES_HOW_BASH_WORKS = /^_*BASH|^SHELLOPTS$/;
/** bash reads its input a byte at a time, and in the user's locale. */
const SHORT_AND_PLAIN = /^[\t\n -~]{0,4096}$/;

/**
 * Node takes milliseconds to fork, and a small shell a fraction of one. So when many steps in a row run bash in the same
 * environment, waiting shells start them. Only bash, since that does to an environment all that the forker has done.
 */
export class Forkers {
  readonly #marker: Env;
  #alike = { env: "", count: 0, idle: [] as Forker[] };

  constructor(marker: Env) {
    this.#marker = marker;
  }

  /** Does what `launch` does. Undefined if nothing was started, and `launch` has to. */
  async launch(file: string, args: readonly string[], options: LaunchOptions): Promise<Launched | undefined> {
    if (file !== "bash" || options.stdinFile !== undefined) return undefined;
    const variables = Object.entries(options.env);
    const shared = variables.filter(([name]) => !SET_FOR_EACH_STEP.test(name));
    const env = JSON.stringify(shared);
    if (env !== this.#alike.env) {
      void this.close();
      this.#alike.env = env;
    }
    const alike = this.#alike;
    if (++alike.count <= ALIKE_BEFORE_FORKING) return undefined;

    const own = variables.filter(([name]) => SET_FOR_EACH_STEP.test(name));
    const request = toRequest(own, args, options);
    if (!SHORT_AND_PLAIN.test(request) || shared.some(([name]) => CHANGES_HOW_BASH_WORKS.test(name))) return undefined;
    const forker = alike.idle.pop() ?? new Forker({ ...Object.fromEntries(shared), ...this.#marker });
    const pid = await forker.ask(request);
    const exitCode = forker.nextNumber().then((code) => {
      if (alike === this.#alike) alike.idle.push(forker);
      else void forker.end();
      return code;
    });
    return pid === 0 ? exitCode.then(() => undefined) : { pid, exitCode };
  }

  /** Ends the forkers that are waiting. The others end with their steps. */
  async close(): Promise<void> {
    const { idle } = this.#alike;
    this.#alike = { env: "", count: 0, idle: [] };
    await Promise.all(idle.map((forker) => forker.end()));
  }
}

/** Prints the child's id, or 0, and then its exit code. `set -m` gives it a group, and leaves its signals alone. */
function toRequest(own: [string, string | undefined][], args: readonly string[], options: LaunchOptions): string {
  const assignments = own.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${quote(value)}`));
  const streams = `</dev/null >${quote(options.stdout.path)} 2>${quote(options.stderr.path)}`;
  const child = `OLDPWD= ${assignments.join(" ")} bash ${quote(...args)} ${streams}`;
  return `if cd -- ${quote(options.cwd)}; then set -m +h; ${child} & set +m; echo $!; wait $!; else echo 0; fi; echo $?\n`;
}

class Forker {
  readonly #requests: NodeJS.WritableStream;
  readonly #answers: AsyncIterator<string>;

  constructor(env: Env) {
    const shell = spawn("bash", ["--norc"], { cwd: "/", env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
    // Whatever goes wrong with it shows as the end of its answers.
    for (const part of [shell, shell.stdin]) part.on("error", () => {});
    this.#requests = shell.stdin;
    this.#answers = createInterface(shell.stdout)[Symbol.asyncIterator]();
  }

  ask(request: string): Promise<number> {
    this.#requests.write(request);
    return this.nextNumber();
  }

  async nextNumber(): Promise<number> {
    const { done, value } = await this.#answers.next();
    if (done) throw new FlowError("step_crashed", "The shell that starts flow's steps was killed.");
    return Number(value);
  }

  async end(): Promise<void> {
    this.#requests.end();
    await this.#answers.next();
  }
}

import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { constants } from "node:os";
import { execa, type Options } from "execa";
import { errnoOf, FlowError, invalidInput, messageOf } from "../errors.ts";
import type { Pipe } from "./pipes.ts";

export interface Launched {
  /** Undefined if it could not start. */
  pid: number | undefined;
  exitCode: Promise<number>;
}

export interface LaunchOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  stdinFile: string | undefined;
  stdout: Pipe;
  stderr: Pipe;
}

/** Starts a program as the leader of a new process group. */
export function launch(file: string, args: readonly string[], options: LaunchOptions): Launched {
  const { cwd, env, stdinFile, stdout, stderr } = options;
  const stdin = stdinFile === undefined ? "ignore" : openSync(stdinFile, "r");
  try {
    const stdio = [stdin, stdout.fd, stderr.fd] as Options["stdio"];
    const child = execa(file, args, {
      cwd,
      env,
      stdio,
      extendEnv: false,
      detached: true,
      buffer: false,
      reject: false,
    });
    if (child.pid === undefined) {
      return { pid: undefined, exitCode: child.then(({ cause }) => Promise.reject(whyNotStarted(cause, file, cwd))) };
    }
    const exitCode = once(child, "exit").then(([code, signal]) => code ?? signalExitCode(signal));
    return { pid: child.pid, exitCode };
  } catch (thrown) {
    throw whyNotStarted(thrown, file, cwd);
  } finally {
    if (stdin !== "ignore") closeSync(stdin);
  }
}

export function signalExitCode(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

function whyNotStarted(cause: unknown, file: string, cwd: string): FlowError {
  if (!existsSync(`${cwd}/`)) return invalidInput(`The working directory ${cwd} does not exist.`);
  const permanent = true;
  switch (errnoOf(cause)) {
    case "ENOENT":
      return new FlowError("not_installed", `"${file}" was not found. Install it, or add it to PATH.`, { permanent });
    case "EACCES":
      return new FlowError("not_installed", `"${file}" is not executable. Run chmod +x on it.`, { permanent });
    case "E2BIG": {
      const message = `The arguments and environment of "${file}" are too large. Pass large values by with.stdin.`;
      return new FlowError("value_too_large", message, { permanent });
    }
    default:
      return new FlowError("step_crashed", `Cannot start "${file}": ${messageOf(cause)}`);
  }
}

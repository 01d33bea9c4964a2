import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { join } from "node:path";
import { errnoOf } from "../errors.ts";

export interface Pipe {
  /** The end to give to a child. */
  fd: number;
  /** Where a child can open that end itself. */
  path: string;
  /** Call when the child has exited: delivers all that it wrote. What its own children write is delivered later. */
  drain(): void;
}

const BATCH = 16;
/** More than any pipe holds, so draining ends even if a leftover child never stops writing. */
const MOST_DRAINED_BYTES = 1024 * 1024;
const buffer = Buffer.allocUnsafe(64 * 1024);

/**
 * Real pipes for children's output. With the sockets that Node calls pipes, `echo x > /dev/stderr` fails;
 * with a plain file, it erases what was written before.
 */
export class Pipes {
  readonly #folder: string;
  readonly #free: string[] = [];
  readonly #open = new Set<() => void>();
  #made = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A chunk is only valid during the call. `onEnd` is called once nothing can write any more. */
  open(onChunk: (chunk: Buffer) => void, onEnd: () => void): Pipe {
    const path = this.#free.pop() ?? this.#makeMore();
    const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const fd = openSync(path, constants.O_WRONLY);
    const deliver = (size: number): boolean => {
      onChunk(buffer.subarray(0, size));
      return true;
    };
    const socket = new Socket({
      fd: readFd,
      writable: false,
      onread: { buffer, callback: deliver },
    } as SocketConstructorOpts);
    const close = (): void => {
      if (!this.#open.delete(close)) return;
      socket.destroy();
      this.#free.push(path);
      onEnd();
    };
    this.#open.add(close);
    socket.on("end", close).on("error", close);

    const drain = (): void => {
      closeSync(fd);
      for (let drained = 0; drained < MOST_DRAINED_BYTES; ) {
        const size = readWaiting(readFd);
        if (size === 0) close();
        if (!size) return;
        deliver(size);
        drained += size;
      }
    };
    return { fd, path, drain };
  }

  close(): void {
    for (const close of this.#open) close();
  }

  #makeMore(): string {
    const [first = "", ...rest] = Array.from({ length: BATCH }, () => join(this.#folder, String(this.#made++)));
    execFileSync("mkfifo", [first, ...rest], { env: { PATH: SYSTEM_PATH }, stdio: "ignore" });
    this.#free.push(...rest);
    return first;
  }
}

/** flow's own use of the standard tools works whatever PATH a user runs it with. */
export const SYSTEM_PATH = `/usr/bin:/bin:${process.env.PATH}`;

/** Null if a writer remains but has nothing to say. */
function readWaiting(fd: number): number | null {
  try {
    return readSync(fd, buffer);
  } catch (thrown) {
    if (errnoOf(thrown) === "EAGAIN") return null;
    throw thrown;
  }
}

import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { readFrom } from "../../engine/files.ts";
import { attemptDir, LOG_FILES } from "../../engine/record/paths.ts";

export interface LogLine {
  path: string;
  stream: (typeof LOG_FILES)[number];
  text: string;
}

interface Tail extends Omit<LogLine, "text"> {
  file: string;
  offset: number;
  decoder: StringDecoder;
  partial: string;
  isClosing: boolean;
}

const CHUNK_BYTES = 1024 * 1024;

/** Follows the output files of some attempts, line by line, in bounded memory. */
export class LogTails {
  readonly #tails = new Set<Tail>();

  constructor(private readonly runDir: string) {}

  open(path: string, attempt: number): void {
    for (const stream of LOG_FILES) {
      const file = join(attemptDir(this.runDir, path, attempt), stream);
      this.#tails.add({ path, stream, file, offset: 0, decoder: new StringDecoder(), partial: "", isClosing: false });
    }
  }

  /** The next `read` is the last for this step, or for all. */
  close(path?: string): void {
    for (const tail of this.#tails) tail.isClosing ||= path === undefined || tail.path === path;
  }

  /** What has been written since the last call, in batches. */
  *read(): Generator<LogLine[]> {
    for (const tail of this.#tails) {
      const { path, stream } = tail;
      for (let isFull = true; isFull; ) {
        const chunk = readFrom(tail.file, tail.offset, CHUNK_BYTES);
        tail.offset += chunk.length;
        isFull = chunk.length === CHUNK_BYTES;
        const lines = (tail.partial + tail.decoder.write(chunk)).split("\n");
        tail.partial = lines.pop() ?? "";
        if (tail.partial.length > 16 * CHUNK_BYTES || (tail.partial && tail.isClosing && !isFull)) {
          lines.push(tail.partial);
          tail.partial = "";
        }
        if (lines.length > 0) yield lines.map((text) => ({ path, stream, text }));
      }
      if (tail.isClosing) this.#tails.delete(tail);
    }
  }
}

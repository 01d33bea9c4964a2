import { closeSync, openSync, writeFileSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { FlowError } from "../errors.ts";

const MOST_KEPT_BYTES = 256 * 1024 * 1024;

/** Where one of a child's streams goes: to a file or to memory, and line by line to a listener. */
export class Output {
  readonly #file: number | undefined;
  readonly #onLine: ((line: string) => void) | undefined;
  readonly #decoder = new StringDecoder();
  #kept: Buffer[] | null = [];
  #size = 0;
  #partialLine = "";

  constructor(file?: string, onLine?: (line: string) => void) {
    this.#file = file === undefined ? undefined : openSync(file, "a", 0o600);
    this.#onLine = onLine;
  }

  write(chunk: Buffer): void {
    if (this.#file !== undefined) writeFileSync(this.#file, chunk);
    if (!this.#kept) return;
    if (this.#file === undefined) {
      this.#size += chunk.length;
      this.#kept.push(Buffer.from(chunk));
    }
    if (Math.max(this.#size, this.#partialLine.length) > MOST_KEPT_BYTES) {
      throw new FlowError("value_too_large", "A program printed over 256 MiB that flow would have to hold in memory.");
    }
    if (!this.#onLine) return;
    const lines = this.#decoder.write(chunk).split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) this.#onLine(line);
  }

  /** The text so far. From here on, only the file receives anything. */
  finish(): string {
    const text = Buffer.concat(this.#kept ?? []).toString();
    this.#kept = null;
    if (this.#partialLine) this.#onLine?.(this.#partialLine);
    return text;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }
}

export function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n") end -= text[end - 2] === "\r" ? 2 : 1;
  return text.slice(0, end);
}

import { type FileDiff, formatHunk, type Hunk, newLines, oldLines } from "../../../tools/git/patch.ts";
import { distinct, pack } from "../lists.ts";
import { formOf, type Subject } from "./change.ts";

export const PART_BYTES = 200_000;

export interface Part {
  files: string[];
  text: string;
}

/** Splits a subject over prompts: between files, and within one only if it is too large alone. */
export function splitIntoParts(subject: Subject, files: FileDiff[]): Part[] {
  const fits = (file: FileDiff) => file.hunks.every((hunk) => hunk.lines.every((line) => bytes(line) <= PART_BYTES));
  const pieces = files
    .filter(fits)
    .flatMap((file) => slices(file, PART_BYTES))
    .map((slice) => ({ path: slice.path, text: display(subject, slice) }));
  return pack(pieces, PART_BYTES, (piece) => bytes(piece.text)).map((part) => ({
    files: distinct(part.map((piece) => piece.path)),
    text: part.map((piece) => piece.text).join("\n"),
  }));
}

/** A file's diff as several smaller ones, each valid on its own. */
export function slices(file: FileDiff, limit: number): FileDiff[] {
  const hunks = file.hunks.flatMap((hunk) => cutHunk(hunk, limit));
  if (hunks.length === 0) return [file];
  return pack(hunks, limit, (hunk) => bytes(hunk.lines.join("\n"))).map((some) => ({ ...file, hunks: some }));
}

/** As a prompt shows it: a diff, or a text with its line numbers. */
export function display(subject: Subject, { path, header, hunks }: FileDiff): string {
  if (formOf(subject) === "change") return [...header, ...hunks.map(formatHunk)].join("\n");
  const numbered = hunks.flatMap((hunk) => hunk.lines.map((line, at) => `${hunk.newStart + at}\t${line.slice(1)}`));
  return [`File: ${path}`, ...numbered].join("\n");
}

function cutHunk(hunk: Hunk, limit: number): Hunk[] {
  let { oldStart, newStart } = hunk;
  return pack(hunk.lines, limit, bytes).map((lines) => {
    const piece = { ...hunk, oldStart, newStart, lines };
    oldStart += oldLines(piece).length;
    newStart += newLines(piece).length;
    return piece;
  });
}

const bytes = (line: string) => Buffer.byteLength(line) + 1;

import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { invalidInput } from "../../../engine/errors.ts";

/** A text file that the user named, without its byte order mark. */
export async function readText(
  cwd: string,
  name: string,
  limitKB: number,
  folderAdvice = "Name one file, not a folder.",
): Promise<string> {
  const path = resolve(cwd, name);
  const found = await stat(path).catch(() => null);
  if (!found) throw invalidInput(`There is no file "${name}" in ${cwd}.`);
  if (!found.isFile()) throw invalidInput(`"${name}" is not a file. ${folderAdvice}`);
  if (found.size > limitKB * 1000)
    throw invalidInput(`"${name}" is over the limit of ${limitKB} KB. Use a part of it.`);

  const content = new TextDecoder().decode(await readFile(path));
  if (content.includes("\0")) throw invalidInput(`"${name}" is not UTF-8 text. Save it as plain text, in UTF-8.`);
  return content;
}

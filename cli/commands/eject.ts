import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { invalidInput } from "../../engine/errors.ts";
import { suggest } from "../../engine/text.ts";
import { openProject, PACKAGE_DIR } from "../../library/project.ts";
import { createFiles } from "../output/create-files.ts";

const FOLDERS = ["workflows", "profiles", "lenses"];
const EXTENSION = /\.(ya?ml|md)$/;

export async function eject(name: string, flags: { json?: boolean }): Promise<void> {
  const file = findShipped(name.replace(EXTENSION, ""));
  const copy = join((await openProject()).dir, ".flow", file);
  const advice = "flow now uses this copy. Delete it to go back to the shipped one.";
  createFiles({ [copy]: readFileSync(join(PACKAGE_DIR, file), "utf8") }, advice, flags);
}

/** A name is a file's path in the package, with as much left off its front as keeps it unique. */
function findShipped(name: string): string {
  const files = FOLDERS.flatMap((folder) =>
    readdirSync(join(PACKAGE_DIR, folder), { recursive: true, encoding: "utf8" })
      .filter((path) => EXTENSION.test(path))
      .map((path) => join(folder, path)),
  );
  const nameOf = (path: string): string => path.replace(EXTENSION, "").replace(/^workflows\//, "");
  const exact = files.find((path) => nameOf(path) === name);
  const [found, ...others] = exact
    ? [exact]
    : files.filter((path) => `/${path.replace(EXTENSION, "")}`.endsWith(`/${name}`));
  if (found && others.length === 0) return found;
  if (found) throw invalidInput(`"${name}" could be ${[found, ...others].map(nameOf).join(" or ")}. Say which.`);
  const known = files.map((path) => (name.includes("/") ? nameOf(path) : basename(nameOf(path))));
  throw invalidInput(`Nothing that ships is called "${name}". ${suggest(name, known)}`);
}

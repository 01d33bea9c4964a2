import { basename } from "node:path";
import picomatch from "picomatch";
import { attributeOf } from "../../../tools/git/attributes.ts";
import type { FileDiff } from "../../../tools/git/patch.ts";
import { withScratchIndex } from "../../../tools/git/scratch-index.ts";
import { formOf, type LeftOut, type Resolved } from "./change.ts";
import type { Request } from "./resolve.ts";

const LOCK_FILE =
  /\.lock(b|file)?$|[.-]lock\.(json|ya?ml|hcl)$|^(npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved)$/;

/** Parts the files under review from those left out. A glob that starts with `!` keeps files in, whatever else holds. */
export async function leaveOut(
  resolved: Resolved,
  globs: string[],
  request: Request,
): Promise<{ files: FileDiff[]; leftOut: LeftOut[] }> {
  if (formOf(resolved.subject) !== "change") return { files: resolved.files, leftOut: [] };
  const isExcluded = matcher(globs.filter((glob) => !glob.startsWith("!")));
  const isKept = matcher(globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  const generated = await generatedInBase(resolved, request);

  const reasonFor = ({ path, binary }: FileDiff): LeftOut["reason"] | null => {
    if (!isKept(path)) {
      if (isExcluded(path)) return "excluded";
      if (LOCK_FILE.test(basename(path))) return "lock_file";
      if (["set", "true"].includes(generated.get(path) ?? "")) return "generated";
    }
    return binary ? "binary" : null;
  };
  const sorted = { files: [] as FileDiff[], leftOut: [] as LeftOut[] };
  for (const file of resolved.files) {
    const reason = reasonFor(file);
    if (reason) sorted.leftOut.push({ file: file.path, reason });
    else sorted.files.push(file);
  }
  return sorted;
}

/** As in .gitignore: a name without a slash matches at any depth, and a folder stands for all that is in it. */
function matcher(globs: string[]): (path: string) => boolean {
  const patterns = globs.flatMap((glob) => {
    const name = glob.trim().replace(/\/+$/, "");
    const pattern = name.includes("/") ? name.replace(/^\.?\//, "") : `**/${name}`;
    return name ? [pattern, `${pattern}/**`] : [];
  });
  return picomatch(patterns, { dot: true });
}

/** The base decides, or a change could hide a file by marking it. */
async function generatedInBase({ subject, files }: Resolved, { git, context }: Request): Promise<Map<string, string>> {
  if (!git || !subject.base || files.length === 0) return new Map();
  const paths = files.map((file) => file.path);
  return withScratchIndex(git, { folder: context.dir, tree: subject.base }, (base) =>
    attributeOf(base, "linguist-generated", paths),
  );
}

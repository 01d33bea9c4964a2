import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestors, locateRepository } from "../git/locate.ts";

/** The folder that holds the `.flow/` for `cwd`, or would. A step's `cwd` can be in another project than its run. */
export function projectDirAt(cwd: string): string {
  const root = locateRepository(cwd)?.root ?? cwd;
  return ancestors(cwd, root).find((folder) => existsSync(join(folder, ".flow"))) ?? root;
}

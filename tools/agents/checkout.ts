import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { FlowError } from "../../engine/errors.ts";

/** The folder and those above it, up to the root of its repository. Agents look for configuration in each. */
export function checkoutFolders(cwd: string): string[] {
  const folder = realpathSync(cwd);
  const isTop = existsSync(join(folder, ".git")) || dirname(folder) === folder;
  return isTop ? [folder] : [folder, ...checkoutFolders(dirname(folder))];
}

/** For files through which a backend would run the checkout's code, with no way to tell it not to. */
export function refuseIfPresent(backend: string, paths: string[]): void {
  const found = paths.find((path) => existsSync(path));
  if (!found) return;
  throw new FlowError(
    "unsafe_checkout",
    `${backend} cannot hold to "access: read" here, because ${found} can make it run the checkout's code. ` +
      `Use another backend, or "access: write" if you trust this checkout.`,
    { permanent: true },
  );
}

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** What `flow init` writes as the config's `project`. */
export interface Detected {
  type: string;
  package_manager: string;
  install?: string;
  lint?: string;
  check?: string;
  test?: string;
  dev?: string;
  /** A lock file, and the command that brings it in line with its manifest. */
  regenerate?: Record<string, string>;
}

/** The folder of a project that is being looked at. */
export class Folder {
  constructor(readonly path: string) {}

  /** The first of these files that exists. */
  has(...files: string[]): string | undefined {
    return files.find((file) => existsSync(join(this.path, file)));
  }

  /** The text of those that exist. */
  read(...files: string[]): string {
    const found = files.filter((file) => this.has(file));
    return found.map((file) => new TextDecoder().decode(readFileSync(join(this.path, file)))).join("\n");
  }
}

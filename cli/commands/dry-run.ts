import { invalidInput } from "../../engine/errors.ts";
import type { Fields } from "../../engine/json.ts";
import type { Loaded } from "../../library/load.ts";
import type { RunFlags } from "../run-arguments.ts";

export async function dryRun(_loaded: Loaded, _inputs: Fields, _flags: RunFlags): Promise<void> {
  throw invalidInput("--dry-run is not available yet.");
}

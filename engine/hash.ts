import { createHash } from "node:crypto";

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** A short name for some JSON values, which changes when they do. */
export function digest(...values: unknown[]): string {
  return sha256(JSON.stringify(values)).slice(0, 16);
}

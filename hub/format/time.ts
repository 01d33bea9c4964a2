import { formatDuration } from "../../engine/duration.ts";

/** Takes ISO 8601 or milliseconds since 1970. Empty for null. */
export function ago(time: string | number | null, now: number): string {
  if (time === null) return "";
  const minutes = Math.floor((now - new Date(time).getTime()) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}

/** A duration that is still growing, in whole seconds. */
export function ticking(milliseconds: number): string {
  return milliseconds < 1000 ? "0s" : formatDuration(Math.floor(milliseconds / 1000) * 1000);
}

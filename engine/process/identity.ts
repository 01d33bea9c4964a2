import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** When a live process started, which tells it from a later one with the same id. Null if it has ended. */
export function startTimeOf(pid: number): string | null {
  try {
    const [state = "Z", start] = process.platform === "linux" ? fromProc(pid) : fromPs(pid);
    return state.startsWith("Z") ? null : (start ?? null);
  } catch {
    return null;
  }
}

function fromProc(pid: number): (string | undefined)[] {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const afterName = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [afterName[0], afterName[19]];
}

function fromPs(pid: number): string[] {
  const options = { encoding: "utf8", stdio: "pipe", env: { TZ: "UTC", LC_ALL: "C" } } as const;
  const [state = "Z", ...start] = execFileSync("/bin/ps", ["-o", "stat=,lstart=", "-p", `${pid}`], options).split(
    /\s+/,
  );
  return [state, start.join(" ")];
}

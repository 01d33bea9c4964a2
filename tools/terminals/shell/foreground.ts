import { basename } from "node:path";
import { oneLine } from "../../../engine/text.ts";
import type { Host } from "../backend.ts";

const SHELLS = ["bash", "zsh", "fish", "dash", "sh", "ash", "ksh", "mksh"];
/** These may have no line editor, and then read every line as `read` does. */
const PLAIN_SHELLS = ["dash", "sh", "ash"];

/** What a terminal is busy with. Undefined if its own interactive shell is waiting for a key. */
export async function activityOn(host: Host, tty: string): Promise<string | undefined> {
  const processes = await processesOn(host, tty);
  const group = processes.filter(({ pgid, tpgid }) => pgid === tpgid);
  const front = group.find(({ pid, pgid }) => pid === pgid) ?? group[0];
  if (!front) return "flow cannot tell what runs in it";

  const [program = "", ...args] = front.command;
  const shell = basename(program).replace(/^-/, "");
  const runsScript = args.some((arg) => /^-[a-z]*c$/.test(arg)) || /^[^-]/.test(args[0] ?? "");
  if (!SHELLS.includes(shell) || runsScript) return `it is running "${oneLine(front.command.join(" "), 60)}"`;
  // Such a shell may be another user's, or in a container. macOS starts a terminal's own through `login`.
  const parent = processes.find(({ pid }) => pid === front.ppid)?.command[0];
  if (parent && basename(parent) !== "login") return `it is running a nested ${shell}`;

  if (PLAIN_SHELLS.includes(shell) || (await isEditingLine(host, tty))) return undefined;
  return "its shell is running something, or reading an answer";
}

async function processesOn({ exec }: Host, tty: string) {
  const columns = ["pid=", "ppid=", "pgid=", "tpgid=", "args="].flatMap((column) => ["-o", column]);
  const { stdout } = await exec("ps", ["-ww", "-t", tty.replace("/dev/", ""), ...columns]);
  return stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const [pid, ppid, pgid, tpgid, ...command] = line.trim().split(/\s+/);
      return { pid, ppid, pgid, tpgid, command };
    });
}

/** A line editor takes its terminal out of line mode. */
async function isEditingLine({ exec }: Host, tty: string): Promise<boolean> {
  const { stdout } = await exec("stty", [process.platform === "linux" ? "-F" : "-f", tty, "-a"]);
  return /-icanon\b/.test(stdout);
}

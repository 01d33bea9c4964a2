import { oneLine } from "../../../engine/text.ts";
import type { Status } from "../backend.ts";
import type { Cmux } from "./cmux.ts";

export async function showInSidebar(cmux: Cmux, workspace: string, update: Status): Promise<void> {
  const { status = {}, progress, label, log, notify } = update;
  const target = ["--workspace", workspace];
  for (const [key, value] of Object.entries(status)) {
    await cmux.run(...(oneLine(value) ? ["set-status", key, asValue(value)] : ["clear-status", key]), ...target);
  }
  if (progress !== undefined) {
    await cmux.run("set-progress", `${progress}`, ...(label ? ["--label", asValue(label)] : []), ...target);
  }
  if (log) await cmux.run("log", "--source", "flow", ...target, "--", oneLine(log));
  if (notify) {
    const body = notify.body ? ["--body", asValue(notify.body)] : [];
    await cmux.run("notify", "--title", asValue(notify.title), ...body, ...target);
  }
}

/** One line that cannot be taken for an option. */
function asValue(text: string): string {
  return oneLine(text, 200).replace(/^-/, "\u2010");
}

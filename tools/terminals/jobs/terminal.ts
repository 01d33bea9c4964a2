import type { Host, Terminal } from "../backend.ts";
import { paneAt } from "../detect.ts";
import { problem } from "../ending.ts";
import { ZmxSession } from "../zmx.ts";
import type { Job } from "./job.ts";

/** Where a job that has started runs. */
export function terminalOf(host: Host, { record: { zmx, address, session } }: Job): Terminal {
  if (zmx) return new ZmxSession(host, zmx);
  if (!address) throw problem("closed", `flow has lost track of a pane of "${session}". Close it, and start again.`);
  return paneAt(host, address);
}

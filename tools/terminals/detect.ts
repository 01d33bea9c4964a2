import { FlowError } from "../../engine/errors.ts";
import {
  type Address,
  BACKENDS,
  type Backend,
  type BackendName,
  type Host,
  type Pane,
  type Session,
  type Target,
} from "./backend.ts";
import { connectCmux } from "./cmux/backend.ts";
import { Cmux } from "./cmux/cmux.ts";
import { CmuxPane } from "./cmux/pane.ts";
import { problem } from "./ending.ts";
import { validName } from "./name.ts";
import { connectTmux } from "./tmux/backend.ts";
import { TmuxPane } from "./tmux/pane.ts";
import { Tmux } from "./tmux/tmux.ts";

const CONNECT = { tmux: connectTmux, cmux: connectCmux };
const INSTALL = {
  tmux: 'tmux is not installed. Install it, then start a server with "tmux new-session -d".',
  cmux: "cmux is not installed. It is a macOS app.",
};

/** The backend asked for; else the one flow runs inside; else the one whose server answers. */
export async function detectBackend(host: Host, asked?: BackendName): Promise<Backend> {
  const inside = host.env.TMUX ? "tmux" : host.env.CMUX_WORKSPACE_ID ? "cmux" : undefined;
  const chosen = asked ?? inside;
  const reasons: string[] = [];
  for (const name of chosen ? [chosen] : BACKENDS) {
    const backend = await CONNECT[name](host).catch((thrown) => {
      if (thrown instanceof FlowError && thrown.code === "not_installed") return INSTALL[name];
      throw thrown;
    });
    if (typeof backend !== "string") return backend;
    reasons.push(backend);
  }
  throw problem(
    "no_backend",
    ["There is no terminal server to use, and flow never starts one.", ...reasons].join("\n"),
  );
}

/** For steps that only look at a session or tidy it: no server means no session. */
export async function findSession(host: Host, { session, backend }: Target): Promise<Session | null> {
  validName(session);
  try {
    return await (await detectBackend(host, backend)).find(session);
  } catch (thrown) {
    if (thrown instanceof FlowError && thrown.code === "no_backend") return null;
    throw thrown;
  }
}

export function paneAt(host: Host, address: Address): Pane {
  return address.backend === "tmux"
    ? new TmuxPane(new Tmux(host, address.server), address.pane, null)
    : new CmuxPane(new Cmux(host), address.workspace, address.pane, null);
}

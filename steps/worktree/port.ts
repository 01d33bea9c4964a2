import { createServer } from "node:net";
import { errnoOf, FlowError } from "../../engine/errors.ts";
import { FIRST_PORT, hashPort, PORT_COUNT } from "../../tools/worktrunk/hash-port.ts";

/** macOS lets a server on one address share its port with a server on all of them, so each is tried. */
const ADDRESSES = ["127.0.0.1", "::1", "0.0.0.0", "::"];

/** The branch's own port, or the next one that no other worktree has and no program listens on. */
export async function pickPort(branch: string, reserved: number[]): Promise<number> {
  const own = hashPort(branch) - FIRST_PORT;
  for (let step = 0; step < PORT_COUNT; step++) {
    const port = FIRST_PORT + ((own + step) % PORT_COUNT);
    if (!reserved.includes(port) && (await isFree(port))) return port;
  }
  throw new FlowError("no_port", `Every port from ${FIRST_PORT} to ${FIRST_PORT + PORT_COUNT - 1} is in use.`);
}

async function isFree(port: number): Promise<boolean> {
  for (const host of ADDRESSES) {
    const isInUse = await new Promise<boolean>((resolve) => {
      const server = createServer().on("error", (error) => resolve(errnoOf(error) === "EADDRINUSE"));
      server.listen(port, host, () => server.close(() => resolve(false)));
    });
    if (isInUse) return false;
  }
  return true;
}

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { Hono } from "hono";
import { errnoOf, invalidInput, messageOf } from "../../engine/errors.ts";
import { isEveryAddress } from "./guards.ts";

/** Resolves to the server's address, as a URL. */
export async function listen(app: Hono, host: string, port: number): Promise<string> {
  const server = createAdaptorServer({ fetch: app.fetch });
  try {
    await once(server.listen(port, host), "listening");
  } catch (thrown) {
    throw invalidInput(
      errnoOf(thrown) === "EADDRINUSE"
        ? `Port ${port} is in use, perhaps by another flow serve. Choose another with --port.`
        : `Cannot listen on ${host}, port ${port} (${messageOf(thrown)}). Check --host and --port.`,
    );
  }
  const name = isEveryAddress(host) ? "localhost" : host.includes(":") ? `[${host}]` : host;
  return `http://${name}:${(server.address() as AddressInfo).port}`;
}

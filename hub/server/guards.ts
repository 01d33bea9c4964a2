import { timingSafeEqual } from "node:crypto";
import { hostname, networkInterfaces } from "node:os";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { FlowError } from "../../engine/errors.ts";
import { sha256 } from "../../engine/hash.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "::1"];
const BODY_BYTES = 1024 * 1024;

export function isLoopback(host: string): boolean {
  return LOOPBACK.includes(host);
}

export function isEveryAddress(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}

/**
 * Refuses what a page of another site could send: it can point a name of its own at this address, but it cannot hide
 * that name, or its origin. The port of `Host` is free, since a tunnel changes it.
 */
export function sameSiteOnly(listenHost: string): MiddlewareHandler {
  const addresses = Object.values(networkInterfaces()).flatMap((found = []) => found.map(({ address }) => address));
  const own = isEveryAddress(listenHost) ? [hostname(), ...addresses] : [listenHost];
  const names = new Set([...LOOPBACK, ...own].map((name) => name.toLowerCase()));
  return (context, next) => {
    const { host = "", origin } = context.req.header();
    if (!names.has(host.toLowerCase().replace(/^\[|\]?(:\d+)?$/g, ""))) {
      throw new FlowError("forbidden", "The Host header does not name this server. Use the address that it printed.");
    }
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
      throw new FlowError("forbidden", "Requests from a page of another origin are refused.");
    }
    return next();
  };
}

export function requireToken(token: string): MiddlewareHandler {
  const expected = Buffer.from(sha256(token));
  return (context, next) => {
    const [, given = ""] = /^Bearer +(.+)$/i.exec(context.req.header("authorization") ?? "") ?? [];
    if (timingSafeEqual(Buffer.from(sha256(given)), expected)) return next();
    context.header("WWW-Authenticate", "Bearer");
    throw new FlowError("unauthorized", "Send the token that flow serve printed, as Authorization: Bearer TOKEN.");
  };
}

export const limitBody: MiddlewareHandler = bodyLimit({
  maxSize: BODY_BYTES,
  onError() {
    throw new FlowError("too_large", "A request's body can have 1 MiB at most.");
  },
});

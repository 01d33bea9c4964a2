import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { withPuppets } from "../rig/puppet.ts";
import { sandbox } from "../rig/sandbox.ts";
import { dedent } from "../rig/workflow.ts";

export const PATIENCE = { timeout: 60_000, interval: 50 };

/** What no view may act on: markup, a script link, a remote image, and escapes that set the title and clear the screen. */
export const HOSTILE =
  '<img src=x onerror="window.pwned=1"> <script>window.pwned=1</script> [click](javascript:window.pwned=1) ' +
  "![pixel](/pixel.png) \u001b]0;pwned\u0007\u001b[2J\u001b[31mred end";

export const RELEASE = `
  description: Build, ask, ship.
  inputs:
    version: {description: What to call it}
  steps:
    - {id: build, run: puppet build}
    - {id: ask, approval: "Ship {{inputs.version}}?"}
    - {id: ship, run: "echo shipped {{inputs.version}} {{steps.ask.comment}}"}
  finally:
    - {id: tidy, run: touch tidied}
  outputs:
    said: steps.ship.stdout
`;

/** A sandbox with these workflows, by name, and with `puppets`. */
export function project(workflows = {}, box = sandbox()) {
  for (const [name, yaml] of Object.entries(workflows)) box.write({ [`.flow/workflows/${name}.yaml`]: dedent(yaml) });
  return Object.assign(box, {
    puppets: withPuppets(box),
    /** Starts a detached run, and resolves to its id. */
    detach: async (...args) => (await box.flow(["run", "--detach", ...args])).stdout.trim(),
  });
}

/** Starts `flow serve` on loopback. */
export async function serve(box, { port = 0, env } = {}) {
  const server = box.start(["serve", "--json", "--port", `${port}`], { env });
  const { url, origin, token } = JSON.parse((await server.printed(/^.*\n/, "stdout"))[0]);

  /** Sends the path and the headers just as given, which `fetch` would not. A header set to null is left out. */
  async function open(method, path, body, headers = {}) {
    const given = Object.entries({ authorization: `Bearer ${token}`, ...headers }).filter(([, value]) => value);
    const sent = request(origin, { method, path, headers: Object.fromEntries(given), agent: false });
    sent.on("error", () => {}).end(typeof body === "object" ? JSON.stringify(body) : body);
    return (await once(sent, "response"))[0];
  }
  async function call(...args) {
    const response = await open(...args);
    const content = await text(response);
    const isJson = response.headers["content-type"]?.includes("json");
    return { status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(content) : content };
  }
  const get = async (path) => (await call("GET", `/api${path}`)).body;

  return {
    ...server,
    url,
    origin,
    token,
    port: new URL(origin).port,
    call,
    get,
    post: (path, body) => call("POST", `/api${path}`, body),
    reaches: (run, status) => expect.poll(async () => (await get(`/runs/${run}`)).status, PATIENCE).toBe(status),
    /** Opens the stream. `sees(type, data)` waits for such an event. */
    async stream() {
      const response = await open("GET", "/api/monitor/stream");
      let received = "";
      response.setEncoding("utf8").on("error", () => {});
      response.on("data", (chunk) => {
        received += chunk;
      });
      const all = (type) =>
        Array.from(received.matchAll(new RegExp(`^event: ${type}\\ndata: (.*)\\n`, "gm")), ([, data]) =>
          JSON.parse(data),
        );
      const sees = (type, data) => expect.poll(() => all(type), PATIENCE).toContainEqual(expect.objectContaining(data));
      await sees("snapshot", {});
      return { all, sees };
    },
  };
}

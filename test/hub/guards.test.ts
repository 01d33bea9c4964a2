import { readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, serve } from "./rig.ts";

/** Every file of the sandbox, with its size and time. */
function everyFile({ root }) {
  return readdirSync(root, { recursive: true }).map((name) => {
    const { size, mtimeMs } = statSync(join(root, name));
    return `${name} ${size} ${mtimeMs}`;
  });
}

test("a bad request gets a 4xx that names the cause, and changes nothing", async () => {
  const box = project({
    touch: "inputs: {count: {type: integer, default: 1}}\nsteps: [{run: touch touched}]",
    ask: "steps: [{id: ask, approval: Go?}]",
    broken: "steps: [{uses: no.such}]",
  }).write({ "loose.yaml": "steps: [{run: touch touched}]", "private.txt": "private words" });
  const [hub, { json }] = await Promise.all([serve(box), box.flow(["run", "ask"])]);
  symlinkSync(box.path("private.txt"), join(json.dir, "link"));
  const before = everyFile(box);

  const start = { workflow: "touch" };
  const run = `/api/runs/${json.run}`;
  const huge = JSON.stringify({ ...start, inputs: { text: "x".repeat(1024 * 1024) } });
  const requests = {
    "no token": [401, "POST", "/api/runs", start, { authorization: null }],
    "a wrong token": [401, "POST", "/api/runs", start, { authorization: `Bearer ${hub.token}x` }],
    "a cookie": [401, "POST", "/api/runs", start, { authorization: null, cookie: `token=${hub.token}` }],
    "a token in the query": [401, "GET", `/api/runs?token=${hub.token}`, undefined, { authorization: null }],
    "no token for the stream": [401, "GET", "/api/monitor/stream", undefined, { authorization: null }],
    "no token, and an encoded path": [401, "GET", "/%61pi/runs", undefined, { authorization: null }],
    "a foreign origin": [403, "POST", "/api/runs", start, { origin: "https://example.com" }],
    "another port's origin": [403, "POST", "/api/runs", start, { origin: "http://127.0.0.1:1" }],
    "a hidden origin": [403, "POST", "/api/runs", start, { origin: "null" }],
    "a foreign host": [403, "POST", "/api/runs", start, { host: `example.com:${hub.port}` }],
    "a host that only starts well": [403, "GET", "/", undefined, { host: "localhost.example.com" }],
    "a path upwards": [404, "GET", `${run}/files/${"..%2F".repeat(8)}project%2Fprivate.txt`],
    "an absolute path": [404, "GET", `${run}/files/${encodeURIComponent(box.path("private.txt"))}`],
    "a link outwards": [404, "GET", `${run}/files/link`],
    "a folder": [404, "GET", `${run}/files/sources`],
    "a NUL in a path": [404, "GET", `${run}/files/result.json%00`],
    "a path for a step": [404, "GET", `${run}/steps/..%2F..`],
    "a path for a run": [404, "GET", "/api/runs/..%2Fstate"],
    "a path out of the page": [404, "GET", "/..%2Fflow.cjs"],
    "a path for a workflow": [404, "POST", "/api/runs", { workflow: "./loose.yaml" }],
    "a loose file for a workflow": [404, "POST", "/api/runs", { workflow: "loose.yaml" }],
    "a way up for a workflow": [404, "POST", "/api/runs", { workflow: "x/../../../loose" }],
    "an unknown route": [404, "DELETE", run],
    "malformed JSON": [400, "POST", "/api/runs", '{"workflow": "touch"'],
    "malformed JSON where none is needed": [400, "POST", `${run}/cancel`, "{"],
    "JSON that is no object": [400, "POST", "/api/runs", "null"],
    "an unknown key": [400, "POST", "/api/runs", { ...start, input: {} }],
    "a bad input": [400, "POST", "/api/runs", { ...start, inputs: { count: "many" } }],
    "an answer that says neither": [400, "POST", `${run}/approve`, { step: "ask" }],
    "an answer in words": [400, "POST", `${run}/approve`, { step: "ask", approved: "false" }],
    "a misspelt status": [400, "GET", "/api/runs?status=passed,faild"],
    "a bad limit": [400, "GET", "/api/runs?limit=-1"],
    "an oversized body": [413, "POST", "/api/runs", huge],
    "an oversized body of no stated length": [413, "POST", "/api/runs", huge, { "transfer-encoding": "chunked" }],
    "an invalid workflow": [422, "POST", "/api/runs", { workflow: "broken" }],
  };
  for (const [what, [status, ...request]] of Object.entries(requests)) {
    const error = { code: expect.any(String), message: expect.any(String) };
    expect.soft(await hub.call(...request), what).toMatchObject({ status, body: { error } });
  }
  expect(everyFile(box)).toEqual(before);

  // The same request passes with nothing wrong in it, through a tunnel too.
  const tunnel = { host: "localhost:9000", origin: "http://localhost:9000" };
  const accepted = await hub.call("POST", "/api/runs", start, tunnel);
  await hub.reaches(accepted.body.run, "passed");
  expect(box.exists("touched")).toBe(true);
  expect((await hub.call("GET", "/")).headers["content-security-policy"]).toContain("default-src 'none'");
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createApp } from "../../hub/server/app.ts";
import { testWith } from "../rig/programs.ts";
import { ROOT } from "../rig/sandbox.ts";
import { project, serve } from "./rig.ts";

const page = readFileSync(join(ROOT, "docs/hub.md"), "utf8");

test("the manual lists exactly the routes that there are", () => {
  const { routes } = createApp({}, { host: "127.0.0.1", token: "" });
  const served = routes.flatMap(({ method, path }) =>
    path.endsWith("*") ? [] : `${method} ${path.replace(/\{.*\}/, "")}`,
  );
  expect(page.match(/(?<=^\| `)(GET|POST) [^`]+/gm).sort()).toEqual(served.sort());
});

testWith("curl")("the manual's requests get the answers that it shows", async () => {
  const box = project({ greet: /```yaml\n([^`]*)/.exec(page)[1] });
  const env = { FLOW_TOKEN: "the-manual" };
  const hub = await serve(box, { env });
  const examples = [...page.matchAll(/^\$ (.*)\n(.*)/gm)];
  expect(examples).toHaveLength(2);
  for (const [, command, shown] of examples) {
    const { stdout } = await box.flow(["-c", command.replace("3470", hub.port)], { program: "bash", env });
    expect(stdout).toMatch(new RegExp(`^${shown.replace(/[{}]/g, "\\$&").replaceAll("…", ".*")}$`));
  }
  await hub.reaches((await hub.get("/runs"))[0].run, "passed");
});

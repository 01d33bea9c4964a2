import { spawnSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

/**
 * Puts `puppet NAME` on a sandbox's PATH: a program that does nothing until the test tells it to.
 * So a test can hold a step in flight, or choose the order in which steps end, without sleeping.
 */
export function withPuppets(box) {
  const socket = join(box.root, "puppets");
  const arrivals = new EventEmitter();
  const started = [];
  const taken = new Set();
  const server = createServer(async (connection) => {
    connection.on("error", () => {});
    const [line] = await once(
      createInterface(connection).on("error", () => {}),
      "line",
    );
    const send = (order) => connection.write(`${JSON.stringify(order)}\n`);
    started.push({
      ...JSON.parse(line),
      connection,
      gone: new Promise((resolve) => connection.once("close", resolve)),
      print: (text) => send({ text }),
      exit: (code = 0, text = "") => send({ text, code }),
    });
    arrivals.emit("arrival");
  }).listen(socket);
  box.link("puppet", join(import.meta.dirname, "puppet-process.mjs"));
  box.env.PUPPET_SOCKET = socket;
  onTestFinished(() => {
    for (const { connection } of started) connection.destroy();
    server.close();
  });

  return {
    /** The names of all that have started, in order. */
    names: () => started.map(({ name }) => name),
    /** The next one of that name to start: `{pid, print(text), exit(code, text), gone}`. */
    async next(name) {
      for (;;) {
        const puppet = started.find((each) => each.name === name && !taken.has(each));
        if (puppet && taken.add(puppet)) return puppet;
        await once(arrivals, "arrival");
      }
    },
  };
}

export function isAlive(pid) {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" }).stdout.trim());
}

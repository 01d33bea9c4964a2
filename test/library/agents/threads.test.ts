import { expect, test } from "vitest";
import { passThrough } from "../../../tools/agents/named/threads.ts";
import { sandbox } from "../../rig/sandbox.ts";
import { historyOf, rosterBox, statusOf, untilQuiet } from "./rig.ts";

test("two agents that answer each other for ever, and reopen their thread, are stopped after 20 messages", async () => {
  const answer = (other) => `flow send --reopen-thread ${other} 'And you?' 2>&1 || true`;
  const box = rosterBox({ adam: answer("emma"), emma: answer("adam") });
  await box.flow(["send", "adam", "Talk to emma."]);
  await untilQuiet(box);

  const [adam, emma] = [await historyOf(box, "adam"), await historyOf(box, "emma")];
  expect(adam.map(({ from }) => from)).toEqual([null, ...Array(10).fill("emma")]);
  expect(emma.map(({ from }) => from)).toEqual(Array(10).fill("adam"));
  expect(adam.at(-1).reply).toMatch(/closed itself after 20 messages.*Only a person can reopen it/);
  expect((await statusOf(box, "emma")).closed_threads).toEqual([{ with: "adam", by: null, reason: "limit" }]);
});

test("closing reaches no model and refuses messages until the thread is reopened", async () => {
  const box = rosterBox({ adam: "tail -n 1" });
  expect((await box.flow(["send", "--close-thread", "adam"])).stdout).toBe("The thread with adam is closed.\n");

  for (const wait of ["--wait", "--no-wait"]) {
    const refused = await box.flow(["send", "adam", "Hello?", wait, "--json"]);
    expect([refused.exitCode, refused.json.error.code]).toEqual([2, "thread_closed"]);
  }
  expect((await box.flow(["send", "--reopen-thread", "adam", "Again."])).stdout).toBe("Again.\n");
  expect(await historyOf(box, "adam")).toMatchObject([{ text: "Again." }]);
});

test("an agent may wait for another, but not for the one that started it", async () => {
  const box = rosterBox({
    adam: "flow send --wait emma Ready?",
    emma: "grep ^Message; flow send --wait adam Are you? 2>&1 || true",
  });

  expect((await box.flow(["send", "adam", "Ask emma."])).stdout).toMatch(
    /^Message from adam, who is waiting for your reply:\nflow: adam's turn started this run/,
  );
  expect(await historyOf(box, "adam")).toHaveLength(1);
});

test("a workflow that an agent runs cannot wait for that agent", async () => {
  const workflow = "steps: [{uses: agent.run, with: {agent: adam, prompt: Hello.}}]";
  const box = rosterBox({ adam: 'cd "$PROJECT"; flow run ask.yaml || true' }, { "ask.yaml": workflow });
  const { stdout } = await box.flow(["send", "adam", "Go."], { env: { PROJECT: box.dir } });

  expect(JSON.parse(stdout).error.code).toBe("circular_wait");
});

function threads() {
  const { dir } = sandbox();
  const send = (from, agent, action) =>
    passThrough(
      dir,
      from,
      { agent, action, text: action === "close" ? undefined : "Hi." },
      new AbortController().signal,
    ).then(
      ({ closed }) => (closed ? "closed" : "open"),
      ({ code }) => code,
    );
  const chatter = async (count) => {
    for (let sent = 1; sent < count; sent++) await send("adam", "emma");
    return send("emma", "adam");
  };
  return { send, chatter };
}

test("a closed thread blocks both directions, and no other thread", async () => {
  const { send } = threads();
  await send("adam", "emma", "close");

  expect([await send("adam", "emma"), await send("emma", "adam")]).toEqual(["thread_closed", "thread_closed"]);
  expect([await send("adam", "olga"), await send(null, "emma")]).toEqual(["open", "open"]);
  expect(await send("emma", "adam", "reopen")).toBe("open");
});

test("a person's message to either agent starts the count again, and only a person lifts the limit", async () => {
  const { send, chatter } = threads();
  expect(await chatter(19)).toBe("open");
  await send(null, "emma");
  expect(await chatter(19)).toBe("open");
  await send(null, "olga");
  expect(await chatter(1)).toBe("closed");
  expect(await send("adam", "emma", "reopen")).toBe("thread_closed");

  await send(null, "adam", "reopen");
  expect(await chatter(20)).toBe("closed");
  await send(null, "adam");
  expect([await send("adam", "emma"), await send("adam", "emma", "reopen")]).toEqual(["thread_closed", "open"]);
});

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { isAlive, withPuppets } from "../rig/puppet.ts";
import { statuses } from "../rig/sandbox.ts";
import { withWorkflow } from "../rig/workflow.ts";

const WARM_UP = { id: "warm", for_each: Array.from({ length: 25 }, (_, index) => index), run: "echo $PPID" };
const late = (steps, more = {}) => withWorkflow(JSON.stringify({ steps: [WARM_UP, ...steps], ...more }));

const HOSTILE = 'it\'s "$(touch ran)" `touch ran` \\ ~ * \n\t!$ & #';
const PROBES = {
  environment: { run: "env | grep -vE '^(SHLVL|FLOW_MARKER_\\w+)=' | sort" },
  folder: { run: 'pwd; pwd -P; echo "$OLDPWD"', cwd: "a b" },
  value: { run: 'printf %s "{{inputs.text}}"' },
  foreign: { run: "echo é" },
  list: { run: ["bash", "-c", 'printf "[%s]" "$0" "$@"', "", "{{inputs.text}}", "a=b"] },
  input: { run: "cat", with: { stdin: "given" } },
  streams: { run: "cat; echo one >/dev/stderr; echo two >/dev/stderr; ls /dev/fd" },
  group: { run: "[ $(ps -o pgid= -p $$) = $$ ] && trap -p && ps -o tty= -p $$" },
  code: { run: "exit 7" },
  ...Object.fromEntries(["INT", "QUIT", "PIPE", "KILL"].map((name) => [name, { run: `kill -${name} $$; echo alive` }])),
  paused: { run: "(until ps -o stat= -p $$ | grep -q T; do :; done; kill -CONT $$) & kill -STOP $$; echo on" },
  nowhere: { run: "true", cwd: "missing" },
};

test("a step that a forker starts sees and does the same as one that flow starts", async () => {
  const probes = (prefix) =>
    Object.entries(PROBES).map(([id, step]) => ({
      id: `${prefix}_${id.toLowerCase()}`,
      continue_on_error: true,
      ...step,
    }));
  const parent = (id) => ({ id, run: "echo $PPID" });
  const steps = [parent("first"), ...probes("early"), WARM_UP, ...probes("late"), parent("last")];
  const read = (id) => ["status", "stdout", "stderr", "exit_code", "error"].map((field) => `{{steps.${id}.${field}}}`);
  const seen = (prefix) => probes(prefix).map(({ id }) => read(id));
  const outputs = {
    early: seen("early"),
    late: seen("late"),
    parents: ["{{steps.first.stdout}}", "{{steps.last.stdout}}"],
  };
  const box = withWorkflow(JSON.stringify({ inputs: { text: { default: HOSTILE } }, steps, outputs }));
  box.write({ "a b/file": "" });
  const { json } = await box.run();
  expect(json.outputs.parents[1]).not.toBe(json.outputs.parents[0]);
  expect(json.outputs.late).toEqual(json.outputs.early);
  expect(json.outputs.late[2][1]).toBe(HOSTILE);
});

test("a step with an environment of its own gets it, and the next step does not", async () => {
  const box = late([{ run: 'log "$OWN"', env: { OWN: "own" } }, { run: 'log "${OWN-none}"' }]);
  await box.run();
  expect(box.ran()).toEqual(["own", "none"]);
});

test("BASH_ENV is read once for each step, and by no forker", async () => {
  const box = late([], { env: { BASH_ENV: "./start.sh" } });
  box.write({ "start.sh": "echo read >> reads" });
  await box.run();
  expect(box.read("reads")).toBe("read\n".repeat(25));
});

test.for(["SIGINT", "SIGKILL"])("%s leaves neither a forker nor the tree that it started", async (signal) => {
  const box = late([
    {
      run: "echo $PPID > forker; puppet escaped --stubborn --escape; env -i $(which sleep) 600 & echo $! > unmarked; puppet child",
    },
  ]);
  const puppets = withPuppets(box);
  const flow = box.start(["run", "w.yaml"]);
  const tree = await Promise.all(["escaped", "child"].map(puppets.next));
  const pids = [...tree.map(({ pid }) => pid), Number(box.read("forker")), Number(box.read("unmarked"))];
  expect(pids).not.toContain(flow.child.pid);
  flow.kill(signal);
  await expect.poll(() => readdirSync(box.env.TMPDIR), { timeout: 30_000 }).toEqual([]);
  expect(pids.filter(isAlive)).toEqual([]);
});

test("a step whose forker is killed is an error, and does not run again", async () => {
  const box = late([
    { id: "a", run: "log a; kill -9 $PPID", continue_on_error: true },
    { id: "b", run: "log b" },
  ]);
  const { json } = await box.run();
  expect(statuses(json)).toMatchObject({ a: "error", b: "passed" });
  expect(box.ran()).toEqual(["a", "b"]);
});

test("a bash that is meant to outlive the run gets no marker from a forker", async () => {
  const box = late([{ uses: "acme.daemon" }]).write({
    ".flow/steps/acme.daemon.mjs": `export default {name: "acme.daemon", description: "", input: {}, output: {},
      async run(_, { exec }) {
        await exec("bash", ["-c", "env > seen"], { outlivesRun: true });
      }}`,
  });
  expect((await box.run()).exitCode).toBe(0);
  expect(box.read("seen")).not.toContain("FLOW_MARKER_");
});

import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testWith } from "../../rig/programs.ts";
import { isAlive } from "../../rig/puppet.ts";
import { sandbox } from "../../rig/sandbox.ts";
import { resultOf, shell, shellArgs, tmuxBox } from "./rig.ts";

const tmuxTest = testWith("tmux");

tmuxTest("a new session runs the command on a terminal, and its whole output comes back as plain text", async () => {
  const { box, tmux } = tmuxBox();
  const command = String.raw`seq 50000; test -t 1 && printf '\033[31mred\033[0m\n10%%\r100%%\né'`;
  const result = await shell(box, "build", command);

  const lines = [...Array.from({ length: 50_000 }, (_, index) => index + 1), "red", "100%", "é"];
  expect(result).toMatchObject({ exitCode: 0, outcome: "done", exit_code: 0, session: "build", created: true });
  expect(result.output).toBe(lines.join("\n"));
  expect(fs.readFileSync(result.output_file, "utf8")).toBe(result.output);
  expect(result.attach).toBe(`tmux -S ${tmux.socket} attach -t build`);
  await tmux.shows("build", /\[flow\] Exit code 0\.\n.*[$#]$/);
});

for (const program of ["bash", "zsh", "fish", "dash"]) {
  testWith("tmux", program)(`${program} in a session of the user's reinterprets nothing`, async () => {
    const { box, tmux } = tmuxBox();
    tmux.run("new-session", "-d", "-s", "mine", "-c", box.home, "-e", "THEIRS=kept", program, "-i");
    await tmux.shows("mine", /[$#%>]$/);
    const command = `: ${"x".repeat(30_000)}\nprintf '%s' "wow!! a\tb $THEIRS $PWD"; exit 7 # a comment;`;

    expect(await shell(box, "mine", command)).toMatchObject({
      exitCode: 1,
      outcome: "failed",
      exit_code: 7,
      created: false,
      output: `wow!! a\tb kept ${box.dir}`,
    });
  });
}

tmuxTest("a command has flow's environment but not its marker, and none of it stays on disk", async () => {
  const { box } = tmuxBox();
  // Both tmux and the shell have their own uses for these characters.
  const env = { SECRET: "it's $ecret", CLAUDECODE: "1", FLOW_STATE_DIR: join(box.root, "st'ate #{pid} %d!") };
  box.write({ "a #(b)/file": "" });
  const command = 'echo "$SECRET $CLAUDECODE$(env | grep -c ^FLOW_MARKER) $(ls)"; test -t 1';

  for (const created of [true, false]) {
    const result = await resultOf(box.flow(shellArgs("s", command), { env, cwd: "a #(b)" }));
    expect(result).toMatchObject({ outcome: "done", created, output: "it's $ecret 0 file" });
  }
  const files = fs.readdirSync(env.FLOW_STATE_DIR, { recursive: true, withFileTypes: true }).filter((f) => f.isFile());
  const holders = files.filter(({ parentPath, name }) =>
    fs.readFileSync(join(parentPath, name), "utf8").includes("SECRET="),
  );
  expect(holders).toEqual([]);
});

tmuxTest("a pane's own log goes on, and flow still gets the output", async () => {
  const { box, tmux } = tmuxBox();
  tmux.run("new-session", "-d", "-s", "logged", "bash");
  tmux.run("pipe-pane", "-t", "=logged:", `cat > ${box.path("log")}`);
  await tmux.shows("logged", /[$#]$/);

  expect(await shell(box, "logged", "echo out; echo err >&2; exit 3")).toMatchObject({
    output: "out\nerr",
    exit_code: 3,
  });
  expect(tmux.ask("logged", "#{pane_pipe}")).toBe("1");
});

tmuxTest("output too large for a value is whole in its file, and `output` says so", async () => {
  const { box } = tmuxBox();
  const result = await shell(box, "big", `yes "$(printf '\\033[0m'; printf '%0999d' 0)" | head -n 17000; echo end`);

  expect(result.outcome).toBe("done");
  expect(result.output).toMatch(/^\[The start is only in output_file\.\]\n0{999}\n.*\nend$/s);
  expect(fs.statSync(result.output_file).size).toBe(17_000_004);
});

tmuxTest("--no-wait returns once the command has started, and the command outlives the run", async () => {
  const { box, tmux, puppets } = tmuxBox();
  expect(await shell(box, "dev", "puppet server", "--no-wait")).toMatchObject({ exitCode: 0, outcome: "sent" });

  (await puppets.next("server")).print("still here\n");
  await tmux.shows("dev", /still here/);
});

tmuxTest("a timeout, Ctrl-C and kill -9 stop only the waiting, and a resume does not send again", async () => {
  const { box, puppets } = tmuxBox();
  const timedOut = await shell(box, "slow", "echo begun; puppet job", "--timeout", "500ms");
  expect(timedOut).toMatchObject({ exitCode: 2, outcome: "timeout", code: "timeout", output: "begun" });
  expect(timedOut.message).toContain("│ begun");
  const job = await puppets.next("job");

  for (const signal of ["SIGINT", "SIGKILL"]) {
    const waiting = box.start(["resume"]);
    await waiting.printed(/waiting for/);
    waiting.kill(signal);
    await waiting.done;
    expect(isAlive(job.pid)).toBe(true);
  }
  job.exit(0, "ended");
  await job.gone;
  expect(await resultOf(box.flow(["resume"]))).toMatchObject({
    outcome: "done",
    output: "begun\nended",
    created: true,
  });
  expect(puppets.names()).toEqual(["job"]);
});

tmuxTest("a resume runs a command again that failed", async () => {
  const { box } = tmuxBox();
  expect((await shell(box, "build", "cat fixed")).outcome).toBe("failed");
  box.write({ fixed: "yes" });

  expect(await resultOf(box.flow(["resume"]))).toMatchObject({ outcome: "done", output: "yes" });
});

tmuxTest("Ctrl-C in the pane fails the command, and the pane stays", async () => {
  const { box, tmux, puppets } = tmuxBox();
  const running = shell(box, "build", "puppet job");
  await puppets.next("job");
  tmux.keys("build", "C-c");

  expect(await running).toMatchObject({ exitCode: 1, outcome: "failed", exit_code: 130 });
  await tmux.shows("build", /Exit code 130\.\n.*[$#]$/);
});

tmuxTest("closing the pane is `closed`, even if the command then exits with 0", async () => {
  const { box, tmux } = tmuxBox();
  const running = box.start(shellArgs("build", "trap '' HUP; echo reading | tr a-z A-Z; read line; exit 0"));
  await running.printed(/waiting for/);
  await tmux.shows("build", /READING/);
  tmux.run("kill-session", "-t", "=build");

  expect(await resultOf(running.done)).toMatchObject({
    exitCode: 2,
    outcome: "closed",
    code: "closed",
    output: "READING",
  });
});

tmuxTest("a script that is killed outright is noticed too", async () => {
  const { box, tmux, puppets } = tmuxBox();
  const running = shell(box, "build", "puppet job");
  await puppets.next("job");
  process.kill(-tmux.ask("build", "#{pane_pid}"), "SIGKILL");

  expect((await running).outcome).toBe("closed");
});

tmuxTest("of two delegations at once, one runs and the other is refused", async () => {
  const { box, tmux, puppets } = tmuxBox();
  const both = [shell(box, "one", "puppet job"), shell(box, "one", "puppet job")];

  const refused = await Promise.race(both);
  expect(refused).toMatchObject({ outcome: "occupied", message: expect.stringContaining('running "puppet job"') });
  (await puppets.next("job")).exit(0);
  expect((await Promise.all(both)).map(({ outcome }) => outcome).sort()).toEqual(["done", "occupied"]);
  expect(puppets.names()).toEqual(["job"]);
  expect(tmux.sessions()).toEqual(["home", "one"]);
});

test("a name that tmux would change is refused with the allowed form", async () => {
  expect(await shell(sandbox(), "v1.2", "true")).toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(
      'Use up to 60 letters, digits, "_" and "-", not starting with "-", such as "v1-2".',
    ),
  });
});

tmuxTest("with no server, the message says how to start one, and flow starts none", async () => {
  const box = sandbox();
  box.env.TMUX_TMPDIR = box.env.TMPDIR;
  const result = await shell(box, "build", "true");

  expect(result).toMatchObject({ exitCode: 2, outcome: "no_backend", code: "no_backend", created: false });
  expect(result.message).toContain('Start a server with "tmux new-session -d"');
  expect(fs.readdirSync(box.env.TMPDIR, { recursive: true }).filter((name) => name.endsWith("default"))).toEqual([]);
});

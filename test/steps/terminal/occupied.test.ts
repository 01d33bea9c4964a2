import { join } from "node:path";
import { expect } from "vitest";
import { testWith } from "../../rig/programs.ts";
import { PATIENCE } from "../../rig/tmux.ts";
import { resultOf, runSteps, shell, shellArgs, tmuxBox } from "./rig.ts";

/** What the user has typed, and what the screen then ends with. */
const BUSY = {
  bash: {
    program: [["cat", "Enter"], /cat$/],
    script: [["bash ./ask.sh", "Enter"], /^\$$/m],
    nested: [["PS1='in$ ' bash --norc", "Enter"], /^in\$$/m],
    read: [["read -p 'price $ ' answer", "Enter"], /^price \$$/m],
    editedRead: [["read -e -p 'name> ' answer", "Enter"], /^name>$/m],
    halfTyped: [["echo half >"], /half >$/],
    cursorAtStart: [["echo half", "C-a"], /half$/],
    openQuote: [["echo 'open", "Enter"], /^>$/m],
  },
  zsh: { halfTyped: [["echo half"], /half$/], openQuote: [["echo 'open", "Enter"], /^quote>$/m] },
  fish: { halfTyped: [["echo half"], /half$/], read: [["read answer", "Enter"], /^read>$/m] },
  dash: { halfTyped: [["echo half"], /half$/], read: [["read answer", "Enter"], /answer$/] },
};

testWith(
  "tmux",
  "zsh",
  "fish",
  "dash",
)("nothing is typed into a pane that is busy", async () => {
  const { box, tmux } = tmuxBox({ "ask.sh": "read -n1 -p '$ ' answer" });
  const cases = Object.entries(BUSY).flatMap(([program, states]) =>
    Object.entries(states).map(([state, [keys, shown]]) => ({ session: `${program}-${state}`, program, keys, shown })),
  );
  for (const { session, program } of cases) tmux.run("new-session", "-d", "-s", session, program, "-i");
  for (const { session, keys, shown } of cases) {
    await tmux.shows(session, /[$#%>]$/);
    tmux.keys(session, ...keys);
    await tmux.shows(session, shown);
  }
  tmux.run("new-session", "-d", "-s", "copying", "bash", ";", "copy-mode", "-t", "=copying:");
  const sessions = [...cases.map(({ session }) => session), "copying"];
  const { all } = await runSteps(box, {
    all: ["run", { session: "{{item}}", command: "touch ran" }, { for_each: sessions }],
  });

  expect(all.items.map(({ item, outcome }) => [item, outcome])).toEqual(sessions.map((name) => [name, "occupied"]));
  expect(all.items[0].error.message).toMatch(/it is running "cat"\. Nothing was typed.*│ .*cat/s);
  for (const session of sessions) expect(tmux.screen(session)).not.toContain("jobs/");
  expect(box.exists("ran")).toBe(false);
});

testWith("tmux")("a shell that is slow to start is waited for, and its questions are not answered", async () => {
  const { box, tmux, puppets } = tmuxBox();
  box.write({ [join(box.home, ".bash_profile")]: `PATH=${box.env.PATH}; puppet profile; read -t 0.1 -n 1000 lost` });
  expect((await shell(box, "new", "echo first")).output).toBe("first");

  const profile = await puppets.next("profile");
  const second = box.start(shellArgs("new", "echo second"));
  await second.printed(/Start it/);
  expect(tmux.screen("new")).not.toContain("jobs/");
  profile.exit(0);
  expect((await resultOf(second.done)).output).toBe("second");
});

testWith("tmux")("FLOW_PROMPT teaches flow a prompt that it does not know", async () => {
  const { box, tmux } = tmuxBox();
  tmux.run("new-session", "-d", "-s", "odd", "-e", "PS1=yes, boss? ", "bash", "--norc");
  await expect.poll(() => tmux.screen("odd"), PATIENCE).toBe("yes, boss?");

  expect((await shell(box, "odd", "echo hi")).message).toContain("FLOW_PROMPT");
  const taught = await resultOf(box.flow(shellArgs("odd", "echo hi"), { env: { FLOW_PROMPT: "yes, \\w+\\? " } }));
  expect(taught.output).toBe("hi");
});

import { withAgents } from "../../rig/agents.ts";
import { withPuppets } from "../../rig/puppet.ts";
import { sandbox } from "../../rig/sandbox.ts";
import { skipAgentGates, withTmux } from "../../rig/tmux.ts";

/** A sandbox with a tmux server and puppets. */
export function tmuxBox(files = {}) {
  const box = sandbox(files);
  return { box, puppets: withPuppets(box), tmux: withTmux(box) };
}

/** A sandbox with a real agent that `script` answers for. It has no terminal server yet. */
export async function agentBox(runner, script, { trusted = true } = {}) {
  const box = sandbox();
  box.commit();
  const requests = [];
  // Both agents also ask the model for a title, with no tools or with a schema.
  await withAgents(
    box,
    (request) => (request.tools.length > 0 && !request.schema && requests.push(request) ? script(request) : "A title"),
    [runner],
  );
  skipAgentGates(box, trusted ? [box.dir] : []);
  return { box, requests };
}

export const shellArgs = (session, command, ...flags) => [
  ...["run", "delegate-shell", "--session", session, `--command=${command}`],
  ...flags,
];

export const delegateArgs = (session, task, ...flags) => [
  "run",
  "delegate",
  "--session",
  session,
  `--task=${task}`,
  ...flags,
];

export const shell = (box, ...args) => resultOf(box.flow(shellArgs(...args)));

export const delegate = (box, ...args) => resultOf(box.flow(delegateArgs(...args)));

/** A run's outputs, with its `exitCode`, and its error's `code` and `message`. */
export async function resultOf(done) {
  const { json, exitCode, stderr } = await done;
  return { ...json.outputs, ...json.error, run: json.run, exitCode, stderr };
}

/** Runs steps given as `{id: [type, with]}`. Each output is a step's fields. */
export function runSteps(box, steps, options = {}) {
  const workflow = {
    steps: Object.entries(steps).map(([id, [type, values, more]]) => ({
      id,
      uses: `terminal.${type}`,
      with: values,
      ...more,
    })),
    outputs: Object.fromEntries(Object.keys(steps).map((id) => [id, `steps.${id}`])),
  };
  box.write({ "../steps.yaml": JSON.stringify(workflow) });
  return resultOf(box.flow(["run", "../steps.yaml"], options));
}

/** A promise, and the function that resolves it. */
export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

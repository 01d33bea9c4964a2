import fc from "fast-check";
import { expect, test } from "vitest";
import { ask, recorded, SCORE, scriptBox } from "./rig.ts";

test("a program from the config gets the prompt byte for byte, and its output is the answer", async () => {
  const prompt = `/it's "$(touch ran)" \`x\` é 🍊\n${"long ".repeat(300_000)}end`;
  const run = await ask(scriptBox({ echo: "cat" }), { model: "echo", prompt });

  expect(run.step.text === prompt).toBe(true);
  expect(run.step).toMatchObject({ backend: "echo", model: null, session: null, usage: { cost_usd: null } });
  expect(recorded(run, "turn-1/stdout") === prompt).toBe(true);
});

test("any answer reaches a script as the same bytes, in each kind of quoting, and nothing in it runs", async () => {
  const pieces = [
    "'",
    '"',
    "\\",
    "\n",
    " ",
    "*",
    "$(touch ran)",
    "`touch ran`",
    "; touch ran #",
    "$HOME",
    "{{run.id}}",
    "\nEND\n",
  ];
  const answer = fc.array(fc.constantFrom(...pieces), { minLength: 3 }).map((parts) => `<${parts.join("")}>`);
  const answers = fc.sample(answer, { seed: 1, numRuns: 25 });
  const text = "{{steps.agent.text}}";
  const steps = [
    { id: "agent", uses: "agent.run", with: { model: "echo", prompt: "{{item}}" } },
    { id: "script", run: `printf %s ${text} "${text}" '${text}'\ncat <<END\n${text}\nEND` },
  ];
  const workflow = {
    vars: { answers },
    steps: [{ id: "each", for_each: "vars.answers", steps }],
    outputs: { printed: "steps.each.items.map(one, one.script.stdout)" },
  };
  const box = scriptBox({ echo: "cat" }).write({ "quote.yaml": JSON.stringify(workflow) });

  expect((await box.flow(["run", "quote.yaml"])).json.outputs.printed).toEqual(answers.map((each) => each.repeat(4)));
  expect(box.exists("ran")).toBe(false);
});

test("it is told the model, the effort and the access, and not the session of an agent above flow", async () => {
  const box = scriptBox({
    local: 'echo "$FLOW_MODEL $FLOW_EFFORT $FLOW_ACCESS [$CLAUDECODE] $CLAUDE_CODE_OAUTH_TOKEN"',
  });
  const env = { CLAUDECODE: "1", CLAUDE_CODE_OAUTH_TOKEN: "kept" };

  expect((await ask(box, { model: "local/qwen3:8b:low" }, { env })).step.text).toBe("qwen3:8b low read [] kept");
});

test("having no session, it repairs its answer from the prompt, the schema and what it said", async () => {
  const box = scriptBox({ local: `grep -q 'does not fit' && echo 'Here: {"score": 2}' || echo '{"score": "two"}'` });
  const run = await ask(box, { model: "local", prompt: "Score it.", schema: SCORE });

  expect(run.step.data).toEqual({ score: 2 });
  expect(recorded(run, "turn-2/prompt")).toMatch(/^Score it\..*"integer".*"two".*must be a whole number/s);
});

test("a second bad answer is an error that keeps the text, and there is no third turn", async () => {
  const box = scriptBox({ local: "echo turn >> turns; echo I would rather not." });
  const run = await ask(box, { model: "local", schema: SCORE });

  expect(run.exitCode).toBe(2);
  expect(run.step).toMatchObject({ error: { code: "bad_answer" }, text: "I would rather not.", data: null });
  expect(box.read("turns")).toBe("turn\nturn\n");
});

test.each([
  ["printing nothing", "true", "bad_answer"],
  ["exiting non-zero after an answer", "echo fine; exit 1", "agent_failed"],
  ["printing without end", "head -c 20000000 /dev/zero", "bad_answer"],
])("%s is an error", async (_, script, code) => {
  expect((await ask(scriptBox({ local: script }), { model: "local" })).step.error.code).toBe(code);
});

test("a budget in dollars warns of a backend that reports no cost", async () => {
  const box = scriptBox({ local: "echo hello" });

  expect((await ask(box, { model: "local" }, { workflow: { budget: { usd: 1 } } })).stderr).toContain(
    "reports no cost",
  );
  expect((await ask(box, { model: "local" })).stderr).not.toContain("reports no cost");
});

// The review's model calls, and how well it merges without a model.
// Usage: node test/bench/review.mjs [FINDINGS.jsonl], or with that path in REVIEW_DATA.
// Each line is one pull request, {source, findings: [{tool, text, …}]}, from one of two public sets:
// "martian" (Code Review Bench), whose findings have `golden` and `valid`, and "aacr" (AACR-Bench), whose findings
// have `file`, `line` and `endLine`, with model-labelled `pairs: [[i, j, "same" | "arguable" | "different"]]`.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createJiti } from "jiti";

const ROOT = resolve(import.meta.dirname, "../..");
const { groupBySimilarity, similarity, SAME_PROBLEM } = await createJiti(ROOT, { fsCache: false }).import(
  join(ROOT, "steps/review/findings/similarity.ts"),
);

const AGENT = `
const { appendFileSync, readFileSync } = require("node:fs");
const prompt = readFileSync(0, "utf8");
const stage = prompt.includes("Give \`verdicts\`") ? "verify" : prompt.includes("Give \`groups\`") ? "synthesize" : "find";
appendFileSync(process.env.CALLS, stage + "\\n");
const line = 1 + process.env.GAP * ["bugs", "architecture", "docs", "adversarial"].indexOf(/Lens: (.*)/.exec(prompt)?.[1]);
const findings = process.env.GAP ? [{ file: "a.txt", line, severity: "major", confidence: 80, title: "At " + line, body: "" }] : [];
console.log(JSON.stringify({ findings, groups: [], verdicts: [] }));
`;

/** The calls of a review by four finders, which each raise one finding `gap` lines from the last, or none. */
function countCalls(gap) {
  const home = mkdtempSync(join(tmpdir(), "flow-bench-"));
  const [cwd, calls] = [join(home, "project"), join(home, "calls")];
  const env = { HOME: home, PATH: "/usr/bin:/bin", CALLS: calls, ...(gap && { GAP: gap }) };
  const backend = { command: [process.execPath, "-e", AGENT] };
  try {
    mkdirSync(join(home, ".config/flow"), { recursive: true });
    writeFileSync(
      join(home, ".config/flow/config.yaml"),
      JSON.stringify({ backends: { claude: backend, codex: backend } }),
    );
    spawnSync("git", ["init", "-q", cwd], { env });
    writeFileSync(join(cwd, "a.txt"), "line\n".repeat(50));
    const { stdout } = spawnSync(process.execPath, [join(ROOT, "dist/flow.cjs"), "run", "review"], { cwd, env });
    const { outputs, error } = JSON.parse(stdout);
    if (outputs.sources?.reported !== 4) throw new Error(`The review did not work: ${error?.message}`);
    return readFileSync(calls, "utf8").trim().split("\n");
  } finally {
    rmSync(home, { recursive: true });
  }
}

/** Whether two of a pull request's findings are alike in wording, and whether the merge then fuses them. */
function judge({ findings }) {
  const candidates = findings.map(({ tool, text, file = "", line = 1, endLine = line }, id) => {
    return { id, source: tool, title: text, body: "", kind: "defect", file, line, end_line: endLine };
  });
  const groupOf = new Map(groupBySimilarity(candidates).flatMap((group) => group.map(({ id }) => [id, group])));
  return (i, j) => ({
    isAlike: similarity(candidates[i], candidates[j]) >= SAME_PROBLEM,
    isFused: groupOf.get(i) === groupOf.get(j),
  });
}

function differentNeighbours(row) {
  const compare = judge(row);
  return (row.pairs ?? []).filter(([, , label]) => label === "different").map(([i, j]) => compare(i, j));
}

/** Pairs from different tools. Where neither matches a known issue, nothing is known of the pair. */
function labelledPairs(row) {
  const compare = judge(row);
  return row.findings.flatMap((a, i) =>
    row.findings.slice(0, i).flatMap((b, j) => {
      const isKnown = a.valid !== null && b.valid !== null && a.golden.length + b.golden.length > 0;
      if (!isKnown || a.tool === b.tool) return [];
      return { ...compare(i, j), isSame: a.golden.some((issue) => b.golden.includes(issue)) };
    }),
  );
}

function report(name, figure, target, isMet = true) {
  console.log(`${name}: ${figure}${target ? ` (target: ${target}${isMet ? "" : ", MISSED"})` : ""}`);
  if (!isMet) process.exitCode = 1;
}

function reportShare(name, pairs, key, target, meets = () => true) {
  const count = pairs.filter((pair) => pair[key]).length;
  const percent = (100 * count) / pairs.length;
  report(name, `${percent.toFixed(1)}%, ${count} of ${pairs.length}`, target, meets(percent));
}

const [none, apart, near] = [undefined, 10, 1].map(countCalls);
const syntheses = (calls) => calls.filter((stage) => stage === "synthesize").length;
report("Model calls, four finders and nothing found", none.length, "4", none.length === 4);
report("Synthesis calls, findings apart", syntheses(apart), "0", syntheses(apart) === 0);
report("Synthesis calls, findings near each other", syntheses(near), "1", syntheses(near) === 1);

const data = process.argv[2] ?? process.env.REVIEW_DATA;
if (data) {
  const rows = readFileSync(data, "utf8").trim().split("\n").map(JSON.parse);
  const different = rows.filter(({ source }) => source === "aacr").flatMap(differentNeighbours);
  const pairs = rows.filter(({ source }) => source === "martian").flatMap(labelledPairs);
  const where = (key) => pairs.filter((pair) => pair[key]);
  reportShare("aacr, different neighbours fused", different, "isFused", "at most 10%", (percent) => percent <= 10);
  reportShare("aacr, different neighbours alike", different, "isAlike");
  reportShare(
    "martian, duplicates alike (recall)",
    where("isSame"),
    "isAlike",
    "at least 60%",
    (percent) => percent >= 60,
  );
  reportShare("martian, alike that are duplicates (precision)", where("isAlike"), "isSame");
  reportShare("martian, duplicates fused", where("isSame"), "isFused");
  reportShare("martian, fused that are duplicates", where("isFused"), "isSame");
} else {
  console.log("The merge was not measured: give the path of a file of labelled findings, or set REVIEW_DATA.");
}

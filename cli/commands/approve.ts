import { invalidInput } from "../../engine/errors.ts";
import { isNamed } from "../../engine/record/paths.ts";
import { listRuns, readRun } from "../../engine/record/store.ts";
import { oneLine } from "../../engine/text.ts";
import { openProject, type Project } from "../../library/project.ts";
import { answerQuestion, findQuestion, findRun } from "../../library/runs.ts";
import { attendResumed } from "../attend.ts";
import type { AttendFlags } from "../flags.ts";
import { printJson, tell } from "../output/streams.ts";

interface ApproveFlags extends AttendFlags {
  step?: string;
  reject?: boolean;
  comment?: string;
}

export async function approve(id: string | undefined, flags: ApproveFlags): Promise<void> {
  const project = await openProject();
  const dir = id ? findRun(project, id) : onlyRunAsking(project, flags.step);
  const { path } = findQuestion(dir, flags.step);
  const answer = { approved: !flags.reject, comment: flags.comment ?? "" };
  if (await attendResumed(flags, (options) => answerQuestion(dir, path, answer, options))) return;

  const { result } = readRun(dir);
  tell(
    `${answer.approved ? "Approved" : "Rejected"} ${path}. The run goes on where it was started: flow wait ${result.run}`,
  );
  if (flags.json || !process.stdout.isTTY) printJson(result);
}

function onlyRunAsking(project: Project, step: string | undefined): string {
  const asking = listRuns([project.runsDir])
    .filter(({ status }) => status === "waiting" || status === "running" || status === "interrupted")
    .map((run) => ({ ...run, questions: readRun(run.dir).view.questions() }))
    .filter(({ questions }) => questions.length > 0);
  const named = asking.filter(({ questions }) =>
    questions.some(({ path }) => step === undefined || isNamed(path, step)),
  );
  const [only, other] = named.length > 0 ? named : asking;
  if (!only) throw invalidInput("No run of this project has an open question.");
  if (!other) return only.dir;
  const list = asking.flatMap(({ run, questions }) =>
    questions.map(({ path, message }) => `  ${run} --step '${path}': ${oneLine(message, 200)}`),
  );
  throw invalidInput(`Several runs have open questions. Say which:\n${list.join("\n")}`);
}

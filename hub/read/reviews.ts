import { parentOf } from "../../engine/record/paths.ts";
import type { Finding } from "../../steps/review/findings/finding.ts";
import { type Lists, listSchemas } from "../../steps/review/findings/sort.ts";
import type { Review } from "../../steps/review/result.ts";
import { readChange } from "../../steps/review/subject/change.ts";
import type { FileDiff } from "../../tools/git/patch.ts";
import type { FollowedRun } from "../watch/followed-run.ts";
import { type DiffLine, excerpt, withoutSecrets } from "./excerpt.ts";

export interface ReviewDetail extends Pick<Review, "subject" | "task" | "round" | "complete" | "doubt" | "sources"> {
  /** The path of its `review.report` step. */
  step: string;
  /** Those of every list, the defects first. */
  findings: ListedFinding[];
}

export type ListedFinding = Finding & { list: keyof Lists; diff: DiffLine[] };

const LISTS = Object.keys(listSchemas) as (keyof Lists)[];

/** Found by step type, so that an edited review counts, and one inside another workflow. */
export function reportSteps(run: FollowedRun): string[] {
  return [...run.view.steps()].flatMap(({ uses, path }) =>
    uses === "review.report" && run.fields.get(path)?.findings ? path : [],
  );
}

export function readReviews(run: FollowedRun): Promise<ReviewDetail[]> {
  return Promise.all(reportSteps(run).map((step) => readReview(run, step)));
}

async function readReview(run: FollowedRun, step: string): Promise<ReviewDetail> {
  const review = run.fields.get(step) as unknown as Review;
  const listed = LISTS.flatMap((list) => review[list].map((finding) => ({ ...finding, list })));
  const mentioned = new Set(listed.map(({ file }) => file));
  const diffs = new Map<string, FileDiff>();
  for (const diff of await reviewedFiles(run, step)) {
    if (mentioned.has(diff.path)) diffs.set(diff.path, await withoutSecrets(diff));
  }
  const findings = listed.map((finding) => ({
    ...finding,
    // A fixed finding's lines are those of an earlier round.
    diff: finding.list === "fixed" ? [] : excerpt(diffs.get(finding.file), finding),
  }));
  const { subject, task, round, complete, doubt, sources } = review;
  return { step, subject, task, round, complete, doubt, sources, findings };
}

async function reviewedFiles({ view, fields }: FollowedRun, report: string): Promise<FileDiff[]> {
  const scope = view.children(view.step(parentOf(report))).find(({ uses }) => uses === "review.scope");
  const change = scope && fields.get(scope.path)?.change;
  return typeof change === "string" ? (await readChange(change)).files : [];
}

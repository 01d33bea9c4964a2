import { parentOf } from "../../engine/record/paths.ts";
import type { Finding } from "../../steps/review/findings/finding.ts";
import { type Lists, listSchemas } from "../../steps/review/findings/sort.ts";
import type { Review } from "../../steps/review/result.ts";
import { readChange } from "../../steps/review/subject/change.ts";
import type { FileDiff } from "../../tools/git/patch.ts";
import { maskSecrets } from "../../tools/secrets.ts";
import type { FollowedRun } from "../watch/followed-run.ts";
import { type DiffLine, excerpt } from "./excerpt.ts";

export interface ReviewDetail extends Pick<Review, "subject" | "task" | "round" | "complete" | "doubt" | "sources"> {
  /** The path of its `review.report` step. */
  step: string;
  /** Those of every list, the defects first. */
  findings: ListedFinding[];
}

export type ListedFinding = Finding & { list: keyof Lists; diff: DiffLine[] };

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
  const diffs = new Map((await reviewedFiles(run, step)).map((file) => [file.path, file]));
  const findings = (Object.keys(listSchemas) as (keyof Lists)[]).flatMap((list) =>
    // A fixed finding's lines are those of an earlier round.
    review[list].map((found) => ({
      ...found,
      list,
      diff: list === "fixed" ? [] : excerpt(diffs.get(found.file), found),
    })),
  );
  const { subject, task, round, complete, doubt, sources } = review;
  // A finding masks the secret that it reports, and its diff must not give it away.
  return { step, subject, task, round, complete, doubt, sources, findings: await maskSecrets(findings, {}) };
}

async function reviewedFiles({ view, fields }: FollowedRun, report: string): Promise<FileDiff[]> {
  const scope = view.children(view.step(parentOf(report))).find(({ uses }) => uses === "review.scope");
  const change = scope && fields.get(scope.path)?.change;
  return typeof change === "string" ? (await readChange(change)).files : [];
}

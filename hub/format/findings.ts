import { dotted } from "../../engine/record/describe.ts";
import type { ListedFinding, ReviewDetail } from "../read/reviews.ts";
import { hasWords } from "./search.ts";

export const LIST_NAMES: Record<ListedFinding["list"], string> = {
  findings: "Findings",
  open_questions: "Questions",
  pre_existing: "Pre-existing",
  immaterial: "Immaterial",
  rejected: "Rejected",
  below_confidence: "Below confidence",
  dismissed: "Dismissed",
  fixed: "Fixed",
};

export function matchesFinding(finding: ListedFinding, search: string): boolean {
  const { id, severity, verdict, list, file, title, body, sources, lenses } = finding;
  return hasWords(search, [id, severity, verdict, list, file, title, body, ...sources, ...lenses]);
}

export function reviewNote({ subject, round, sources }: ReviewDetail): string {
  return dotted(
    subject.name,
    `round ${round}`,
    `${sources.reported} of ${sources.expected} sources reported`,
    !sources.agents.some(({ kind, reported }) => kind === "agent" && reported) && "no model read it",
  );
}

/** Why a review is incomplete, if it is. */
export function gapsOf({ complete, doubt, sources }: ReviewDetail): string[] {
  const causes = sources.agents.flatMap(({ name, error }) => (error ? `${name}: ${error.message}` : []));
  const gaps = [...(doubt ? [doubt] : []), ...causes];
  return gaps.length > 0 || complete ? gaps : ["Some files were not read. The result's coverage lists them."];
}

export function findingNote({ verdict, confidence, sources, state }: ListedFinding): string {
  return dotted(verdict, `${confidence}% confidence`, sources.join(", "), state === "open" && "raised before");
}

export function placeOf({ file, line, end_line }: ListedFinding): string {
  return line === 0 ? file : `${file}:${line}${end_line > line ? `-${end_line}` : ""}`;
}

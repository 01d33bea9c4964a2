import { listOf } from "../../../tools/schema.ts";
import { type Finding, findingSchema, worstFirst } from "./finding.ts";

const list = (description: string) => listOf(description, findingSchema);

export const listSchemas = {
  findings: list("The defects, worst first."),
  open_questions: list("What a reviewer could not settle."),
  pre_existing: list("True, but so before the change too."),
  immaterial: list("True, but not worth a change."),
  rejected: list("Found to be wrong."),
  below_confidence: list("Under `min_confidence`."),
  dismissed: list("Raised again after `flow run dismiss`."),
  fixed: list("Earlier rounds' findings that no longer hold."),
};
export type Lists = Record<keyof typeof listSchemas, Finding[]>;

/** Puts each judged finding in exactly one list. `settled` holds those that needed no verifier. */
export function sortIntoLists(judged: Finding[], settled: Pick<Lists, "dismissed" | "fixed">, minConfidence: number) {
  const lists: Lists = {
    findings: [],
    open_questions: [],
    pre_existing: [],
    immaterial: [],
    rejected: [],
    below_confidence: [],
    dismissed: [...settled.dismissed],
    fixed: [...settled.fixed],
  };
  for (const finding of judged) lists[listFor(finding, minConfidence)].push(finding);
  for (const findings of Object.values(lists)) findings.sort(worstFirst);
  return lists;
}

function listFor({ kind, verdict, members, confidence }: Finding, minConfidence: number): keyof Lists {
  if (kind === "question") return "open_questions";
  if (verdict === "rejected") return members.length > 0 ? "rejected" : "fixed";
  if (verdict === "pre_existing" || verdict === "immaterial") return verdict;
  return confidence < minConfidence ? "below_confidence" : "findings";
}

import type { FromSchema } from "json-schema-to-ts";
import { choice, closed, listOf, optionalText, text } from "../../../tools/schema.ts";
import { claimOf, claimProperties, credit, type Finding } from "../findings/finding.ts";
import type { Lists } from "../findings/sort.ts";
import type { Workspace } from "../subject/workspace.ts";

export const knownSchema = closed({
  id: text("The finding's."),
  ...claimProperties,
  ...credit,
  outcome: choice("What last became of it.", [
    "open",
    "question",
    "pre_existing",
    "immaterial",
    "rejected",
    "dismissed",
    "fixed",
  ]),
  reason: optionalText("For that outcome."),
  anchor: text("A hash of its first line."),
});
/** A finding as later rounds remember it. */
export type Known = FromSchema<typeof knownSchema>;

const OUTCOMES: Record<keyof Lists, Known["outcome"]> = {
  findings: "open",
  below_confidence: "open",
  open_questions: "question",
  pre_existing: "pre_existing",
  immaterial: "immaterial",
  rejected: "rejected",
  dismissed: "dismissed",
  fixed: "fixed",
};

/** All that is known after a round: its own findings, then the earlier ones that it did not touch. */
export function remember(lists: Lists, earlier: Known[], workspace: Workspace): Known[] {
  const current = (Object.keys(OUTCOMES) as (keyof Lists)[]).flatMap((list) =>
    lists[list].map((finding): Known => {
      const { id, sources, lenses, reason } = finding;
      const anchor = workspace.anchor(finding);
      return { id, ...claimOf(finding), sources, lenses, outcome: OUTCOMES[list], reason, anchor };
    }),
  );
  const ids = new Set(current.map((known) => known.id));
  return [...current, ...earlier.filter((known) => !ids.has(known.id))];
}

/** An earlier finding that nobody raised again. */
export function carriedOver(known: Known): Finding {
  const { id, sources, lenses } = known;
  return { id, ...claimOf(known), sources, lenses, verdict: "unverified", reason: null, state: "open", members: [] };
}

export const earlierInput = { ...listOf("`earlier` from review.history.", knownSchema), default: [] } as const;

/** The earlier findings that one of this round may be a repeat of. */
export function stillStanding(earlier: Known[]): Known[] {
  return earlier.filter(({ outcome, title }) => outcome !== "fixed" && title !== "");
}

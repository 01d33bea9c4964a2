import { areNear } from "../findings/candidates.ts";
import type { Finding, RawFinding } from "../findings/finding.ts";
import { type Fused, fuse, type Group } from "../findings/fuse.ts";
import { SAME_PROBLEM, similarity } from "../findings/similarity.ts";
import type { Sources } from "../panel/sources.ts";
import { fingerprint, type Workspace } from "../subject/workspace.ts";
import { carriedOver, type Known } from "./known.ts";

export interface Identified {
  /** Still to be judged. */
  findings: Finding[];
  dismissed: Finding[];
  fixed: Finding[];
}

interface Round {
  earlier: Known[];
  sources: Sources;
  workspace: Workspace;
  /** A model has said which earlier findings are the same, so words that are merely alike prove nothing. */
  wasJudged: boolean;
}

/** Makes a finding of each group, under the id that an earlier round gave it if one did, and adds those not raised again. */
export function identify(groups: Group[], round: Round): Identified {
  const { earlier, workspace } = round;
  const unmatched = new Map(earlier.map((known) => [known.id, known]));
  const claim = (fused: Fused, options: Known[]): Known | undefined => {
    const distance = (known: Known) => Math.abs(known.line - fused.line);
    const [best] = options.sort((a, b) => similarity(b, fused) - similarity(a, fused) || distance(a) - distance(b));
    if (best) unmatched.delete(best.id);
    return best;
  };

  const raised = groups.flatMap(({ members, wording }) => {
    const raw = members.filter((member): member is RawFinding => member.source !== undefined);
    if (raw.length === 0) return [];
    const fused = fuse(raw, wording);
    const grouped = members.flatMap(({ id }) => unmatched.get(id) ?? []);
    return [{ fused, known: claim(fused, grouped) }];
  });
  // The surer evidence goes first, so that a neighbour cannot take a finding's id.
  for (const isSame of [isUnchanged, isRepeated, isReworded]) {
    for (const entry of raised) {
      entry.known ??= claim(
        entry.fused,
        [...unmatched.values()].filter((known) => isSame(known, entry.fused, round)),
      );
    }
  }

  const identified: Identified = { findings: [], dismissed: [], fixed: [] };
  const taken = new Set(earlier.map((known) => known.id));
  for (const { fused, known } of raised) {
    const id = known?.id ?? freshId(fused, workspace, taken);
    const state = known && known.outcome !== "fixed" && known.outcome !== "rejected" ? "open" : "new";
    if (known?.outcome === "dismissed") identified.dismissed.push({ id, ...fused, state, reason: known.reason });
    else identified.findings.push({ id, ...fused, state });
  }

  const leftOut = new Set(workspace.change.leftOut.map(({ file }) => file));
  for (const known of workspace.change.files.length > 0 ? unmatched.values() : []) {
    if (known.outcome !== "open" || leftOut.has(known.file)) continue;
    // A tool says the same of the same code, so its silence is an answer. A model's is not.
    const reason = `${known.sources.join(" and ")} no longer reports it.`;
    if (isFromTools(known, round)) identified.fixed.push({ ...carriedOver(known), verdict: "rejected", reason });
    else identified.findings.push(carriedOver(known));
  }
  return identified;
}

function isUnchanged(known: Known, fused: Fused, { workspace }: Round): boolean {
  const sameLine = known.file === fused.file && known.anchor === workspace.anchor(fused);
  return (sameLine && known.title === fused.title) || known.id === contentId(fused, workspace);
}

/** A tool gives every instance of a rule one title, so for a tool a title alone means nothing. */
function isRepeated(known: Known, fused: Fused, round: Round): boolean {
  const isPlausible = known.file === fused.file && (known.outcome === "open" || areNear(known, fused));
  return isPlausible && known.kind === fused.kind && known.title === fused.title && !isFromTools(known, round);
}

function isReworded(known: Known, fused: Fused, round: Round): boolean {
  if (round.wasJudged || known.outcome === "fixed" || known.kind !== fused.kind || isFromTools(known, round))
    return false;
  return areNear(known, fused) && similarity(known, fused) >= SAME_PROBLEM;
}

/** Only tools raised it, and all of them have looked again. */
function isFromTools(known: Known, { sources }: Round): boolean {
  const tools = sources.agents.filter(({ kind, error }) => kind !== "agent" && !error).map(({ name }) => name);
  return known.sources.length > 0 && known.sources.every((source) => tools.includes(source));
}

/** From the content, so that two machines give the same finding the same id. */
function contentId(fused: Fused, workspace: Workspace): string {
  return fingerprint([fused.file, fused.title, workspace.anchor(fused)].join("\n"));
}

function freshId(fused: Fused, workspace: Workspace, taken: Set<string>): string {
  let id = contentId(fused, workspace);
  while (taken.has(id)) id = fingerprint(id);
  taken.add(id);
  return id;
}

import { groupBy } from "../lists.ts";
import type { Claim, Place } from "./finding.ts";

const NEAR_LINES = 2;

/** A raw finding of this round, or one of an earlier round, which has no source. */
export type Candidate = Claim & { id: string; source?: string };

export function areNear(a: Place, b: Place): boolean {
  if (a.file !== b.file) return false;
  return a.line === 0 || b.line === 0 || (a.line <= b.end_line + NEAR_LINES && b.line <= a.end_line + NEAR_LINES);
}

/** Two findings that may be one. A question never absorbs a defect, and earlier rounds are not merged again. */
export function areCandidates(a: Candidate, b: Candidate): boolean {
  return a.kind === b.kind && (a.source ?? b.source) !== undefined && areNear(a, b);
}

/** Splits findings into the sets that a chain of candidates connects. */
export function connectedSets(findings: Candidate[]): Candidate[][] {
  return [...groupBy(findings, (finding) => finding.file).values()].flatMap((inFile) => {
    const unplaced = new Set(inFile);
    const sets: Candidate[][] = [];
    for (const first of unplaced) {
      const set = [first];
      unplaced.delete(first);
      for (const member of set) {
        for (const other of unplaced) if (areCandidates(member, other) && unplaced.delete(other)) set.push(other);
      }
      sets.push(set);
    }
    return sets;
  });
}

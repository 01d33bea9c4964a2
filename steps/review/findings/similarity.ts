import { areCandidates, type Candidate, connectedSets } from "./candidates.ts";

/** Measured by test/bench/review.mjs. Lower fuses different problems; higher misses most duplicates. */
export const SAME_PROBLEM = 0.18;

const FILLER = new Set(
  "and are but can could for from has have into its may not should than that the this was when which will with would".split(
    " ",
  ),
);

type Worded = { title: string; body: string };

/** The share of two findings' words that both use. */
export function similarity(a: Worded, b: Worded): number {
  return overlap(wordsOf(a), wordsOf(b));
}

/** The merge without a model: candidates that are worded alike, the most alike first, one from each source. */
export function groupBySimilarity(findings: Candidate[]): Candidate[][] {
  return connectedSets(findings).flatMap((set) => {
    const members = set.map((finding) => ({ finding, words: wordsOf(finding), group: [finding] }));
    const pairs = members.flatMap((a, at) =>
      members
        .slice(at + 1)
        .filter((b) => a.finding.source !== b.finding.source && areCandidates(a.finding, b.finding))
        .map((b) => ({ a, b, score: overlap(a.words, b.words) }))
        .filter(({ score }) => score >= SAME_PROBLEM),
    );
    for (const { a, b } of pairs.sort((one, other) => other.score - one.score)) {
      // A source that raised two findings meant two.
      if (a.group.some(({ source }) => b.group.some((other) => other.source === source))) continue;
      const joined = [...a.group, ...b.group];
      for (const member of members) if (joined.includes(member.finding)) member.group = joined;
    }
    return [...new Set(members.map((member) => member.group))];
  });
}

function wordsOf({ title, body }: Worded): Set<string> {
  const spaced = `${title} ${body}`.replace(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase();
  return new Set(spaced.match(/[\p{L}\p{N}]{3,}/gu)?.filter((word) => !FILLER.has(word)));
}

function overlap(a: Set<string>, b: Set<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared === 0 ? 0 : shared / (a.size + b.size - shared);
}

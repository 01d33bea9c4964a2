import type { Usage } from "../../../engine/record/usage.ts";
import { totalUsage } from "../calls.ts";
import type { Finding } from "../findings/finding.ts";
import { type Lists, listSchemas } from "../findings/sort.ts";
import { distinct, groupBy } from "../lists.ts";
import type { Review } from "../result.ts";
import type { Round } from "./store.ts";
import type { RecordedCall } from "./trail.ts";

/** What became of some raw findings. */
interface Fates {
  raised: number;
  /** Reported as findings or questions. */
  kept: number;
  /** Merged with another source's. */
  corroborated: number;
  rejected: number;
}

/** What some model calls took. */
interface Effort {
  calls: number;
  retries: number;
  /** Attempts that fell silent or ran out of time. */
  stalls: number;
  usage: Usage;
}

export interface ReviewStats {
  tasks: { task: string; rounds: number; open: number; last: string }[];
  agents: ({ agent: string; rounds: number; degraded: number } & Fates & Effort)[];
  lenses: ({ lens: string } & Fates)[];
  stages: ({ stage: string; in: number; out: number; failed_calls: number } & Effort)[];
}

/** Sums the finished ones of these rounds, which are in order within each task. */
export function reviewStats(all: Round[]): ReviewStats {
  const rounds = all.flatMap(({ started, finished }) => (finished ? { started, ...finished } : []));
  const reviews = rounds.map(({ review }) => review);
  const calls = rounds.flatMap((round) => round.calls);
  const raw = reviews.flatMap(rawFindings);
  const agents = reviews.flatMap((review) => review.sources.agents);
  const stages = reviews.flatMap((review) => Object.entries(review.stats.stages));

  return {
    tasks: [...groupBy(rounds, ({ review }) => review.task)].map(([task, own]) => ({
      task,
      rounds: own.length,
      open: own.at(-1)?.review.findings.length ?? 0,
      last: own.at(-1)?.started ?? "",
    })),
    agents: [...groupBy(agents, ({ name }) => name)].map(([agent, own]) => ({
      agent,
      rounds: own.length,
      degraded: own.filter(({ error }) => error).length,
      ...fatesOf(raw.filter(({ source }) => source === agent)),
      ...effortOf(calls.filter((call) => call.agent === agent)),
    })),
    lenses: distinct(agents.flatMap(({ lenses }) => lenses)).map((lens) => ({
      lens,
      ...fatesOf(raw.filter((finding) => finding.lens === lens)),
    })),
    stages: [...groupBy(stages, ([name]) => name)].map(([stage, own]) => {
      const sum = (key: "in" | "out" | "failed_calls") => own.reduce((total, [, each]) => total + each[key], 0);
      const effort = effortOf(calls.filter((call) => call.stage === stage));
      return { stage, in: sum("in"), out: sum("out"), failed_calls: sum("failed_calls"), ...effort };
    }),
  };
}

function rawFindings(review: Review) {
  return (Object.keys(listSchemas) as (keyof Lists)[]).flatMap((list) =>
    review[list].flatMap((into: Finding) => into.members.map(({ source, lens }) => ({ source, lens, list, into }))),
  );
}

function fatesOf(raw: ReturnType<typeof rawFindings>): Fates {
  return {
    raised: raw.length,
    kept: raw.filter(({ list }) => list === "findings" || list === "open_questions").length,
    corroborated: raw.filter(({ into }) => into.sources.length > 1).length,
    rejected: raw.filter(({ list }) => list === "rejected").length,
  };
}

function effortOf(calls: RecordedCall[]): Effort {
  const attempts = calls.flatMap((call) => call.attempts);
  return {
    calls: calls.length,
    retries: attempts.length - calls.length,
    stalls: attempts.filter(({ error }) => error?.code === "stalled" || error?.code === "timeout").length,
    usage: totalUsage(calls),
  };
}

import { rm } from "node:fs/promises";
import { type Stage, totalUsage, type Usage } from "../calls.ts";
import type { Finding } from "../findings/finding.ts";
import { type Lists, listSchemas } from "../findings/sort.ts";
import { distinct, groupBy } from "../lists.ts";
import type { Review } from "../result.ts";
import { type Round, readRound, roundFiles, taskFolder } from "./store.ts";

/** What became of some raw findings. */
interface Fates {
  raised: number;
  /** Reported as findings or questions. */
  kept: number;
  /** Merged with another source's. */
  corroborated: number;
  rejected: number;
}

export interface ReviewStats {
  tasks: { task: string; rounds: number; open: number; last: string }[];
  agents: ({ agent: string; rounds: number; degraded: number } & Fates & Usage)[];
  lenses: ({ lens: string } & Fates)[];
  stages: ({ stage: string } & Omit<Stage, "usage"> & Usage)[];
}

/** Sums the finished rounds of a project, or of one of its tasks, as four tables of flat rows. */
export async function reviewStats(stateDir: string, task?: string): Promise<ReviewStats> {
  const rounds: { started: string; review: Review }[] = [];
  for (const file of await roundFiles(stateDir, task)) {
    const { started, finished } = await readRound(file);
    if (finished) rounds.push({ started, review: finished.review });
  }
  const reviews = rounds.map((round) => round.review);
  const raw = reviews.flatMap(rawFindings);
  const agents = reviews.flatMap((review) => review.sources.agents);
  const stages = reviews.flatMap((review) => Object.entries(review.stats.stages));
  const lenses = distinct([...agents.flatMap((agent) => agent.lenses), ...raw.flatMap(({ lens }) => lens ?? [])]);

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
      ...totalUsage(own),
    })),
    lenses: lenses.map((lens) => ({ lens, ...fatesOf(raw.filter((finding) => finding.lens === lens)) })),
    stages: [...groupBy(stages, ([name]) => name)].map(([stage, entries]) => {
      const own = entries.map(([, each]) => each);
      const sum = (key: keyof Omit<Stage, "usage">) => own.reduce((total, each) => total + each[key], 0);
      return {
        stage,
        calls: sum("calls"),
        failed_calls: sum("failed_calls"),
        in: sum("in"),
        out: sum("out"),
        ...totalUsage(own),
      };
    }),
  };
}

/** The runs that hold a task's rounds, unfinished ones too, and how to delete its record. Null if there is no such task. */
export async function findTask(
  stateDir: string,
  task: string,
): Promise<{ runs: string[]; forget(): Promise<void> } | null> {
  const files = await roundFiles(stateDir, task);
  if (files.length === 0) return null;
  // A damaged record must not stand in the way of its own removal.
  const rounds = await Promise.all(files.map((file) => readRound(file).catch((): Round[] => [])));
  return {
    runs: distinct(rounds.flat().map((round) => round.run)),
    forget: () => rm(taskFolder(stateDir, task), { recursive: true, force: true }),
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

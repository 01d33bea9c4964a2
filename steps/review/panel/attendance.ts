import { type Call, totalUsage } from "../calls.ts";
import type { Raised } from "../findings/answers.ts";
import { distinct } from "../lists.ts";
import type { Change } from "../subject/change.ts";
import type { Coverage, Seat, Sources } from "./sources.ts";

/** A tool has no part: it reads the whole subject. */
export type SourceCall = Call<{ findings: Raised[] }, { name: string; part?: number; model?: string[] }>;

const NOT_ALLOWED = {
  code: "not_allowed",
  message: "Left out, because it would run the pull request's code. If you trust that code, pass --allow-commands.",
};
const NOTHING_FITS = { code: "too_large", message: "No file under review fits in a prompt." };

export const answered = (call: SourceCall): boolean => call.status === "passed";

export function takeAttendance(roster: Seat[], calls: SourceCall[]): Sources {
  const agents = roster.map((seat) => {
    const own = calls.filter((call) => call.item.name === seat.name);
    const failed = own.find((call) => !answered(call));
    const uncalled = own.length > 0 ? null : seat.kind === "command" ? NOT_ALLOWED : NOTHING_FITS;
    return {
      ...seat,
      actual_model: distinct(own.flatMap((call) => servedBy(call) ?? [])).join(", ") || null,
      reported: own.some(answered),
      raised: own.filter(answered).flatMap((call) => call.data?.findings ?? []).length,
      usage: totalUsage(own),
      error: failed ? (failed.error ?? { code: failed.status, message: "It did not run." }) : uncalled,
    };
  });
  return {
    expected: agents.length,
    reported: agents.filter((agent) => agent.reported).length,
    degraded: agents.filter((agent) => agent.error).map((agent) => agent.name),
    agents,
  };
}

/** Among fallbacks, a backend that does not name its model still tells which of them answered. */
function servedBy(call: SourceCall): string | null {
  const hadChoice = (call.item.model?.length ?? 0) > 1;
  return call.model ?? (hadChoice && answered(call) ? call.backend : null);
}

/** A source that read nothing at all is named once, as degraded, and not again for each file. */
export function coverageOf(change: Change, { agents }: Sources, calls: SourceCall[]): Coverage {
  const everyone = agents.map((agent) => agent.name);
  const models = agents.filter((agent) => agent.kind === "agent").map((agent) => agent.name);
  const reporting = agents.filter((agent) => agent.reported).map((agent) => agent.name);
  const failed = calls.filter((call) => !answered(call) && reporting.includes(call.item.name));
  const inParts = new Set(change.parts.flat());

  const missed = change.files.flatMap(({ path: file }): Coverage => {
    if (!inParts.has(file)) return models.length > 0 ? [{ file, reason: "too_large", sources: models }] : [];
    const lost = failed.filter((call) => change.parts[call.item.part ?? -1]?.includes(file));
    return lost.length > 0
      ? [{ file, reason: "source_failed", sources: distinct(lost.map(({ item }) => item.name)) }]
      : [];
  });
  return [...missed, ...change.leftOut.map((left) => ({ ...left, sources: everyone }))];
}

/** Why finding nothing would prove nothing, or null if it would be a clean bill. */
export function doubtAbout(change: Change, sources: Sources, calls: SourceCall[]): string | null {
  if (change.files.length === 0) return null;
  const models = sources.agents.filter((agent) => agent.kind === "agent");
  const heard = models.filter((agent) => agent.reported).length;
  const read = new Set(calls.filter(answered).map((call) => call.item.part));
  const inParts = new Set(change.parts.flat());
  const unread = distinct([
    ...change.files.map((file) => file.path).filter((path) => !inParts.has(path)),
    ...change.parts.filter((_, part) => !read.has(part)).flat(),
  ]);

  if (models.length > 0 && change.parts.length === 0) return unreadFiles(unread);
  if (sources.reported === 0) return "No source reported.";
  if (heard < models.length / 2) return `Only ${heard} of ${models.length} agents reported.`;
  return models.length > 0 && unread.length > 0 ? unreadFiles(unread) : null;
}

function unreadFiles(paths: string[]): string {
  const more = paths.length > 5 ? ` and ${paths.length - 5} more` : "";
  return `No agent read all of ${paths.slice(0, 5).join(", ")}${more}. To leave a file out, pass --exclude.`;
}

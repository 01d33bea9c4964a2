import { posix } from "node:path";
import type { FromSchema } from "json-schema-to-ts";
import { oneLine } from "../../../engine/text.ts";
import { newLines } from "../../../tools/git/patch.ts";
import { closed, listOf, optionalText, text } from "../../../tools/schema.ts";
import type { Call } from "../calls.ts";
import { groupBy, pack } from "../lists.ts";
import { display, slices } from "../subject/parts.ts";
import type { Workspace } from "../subject/workspace.ts";
import type { Verdict } from "./answers.ts";
import { byPlace, claimProperties, type Finding } from "./finding.ts";
import { placeFault } from "./place.ts";

const GROUP_SIZE = 5;
const EXCERPT_BYTES = 16_000;
const RAISED_EARLIER = "An earlier round raised this, and nobody raised it now. Reject it if it no longer holds.";

const { confidence: _confidence, kind: _kind, ...shown } = claimProperties;
export const groupSchema = closed({
  label: text("For the progress display."),
  findings: listOf(
    "Without confidence or sources, which would sway the verifier.",
    closed({ id: text("The finding's."), ...shown, note: optionalText("What code knows about it.") }),
  ),
  excerpt: text("The parts of the subject that they are about."),
});
export type VerifierGroup = FromSchema<typeof groupSchema>;
export type VerifierCall = Call<{ verdicts: Verdict[] }, VerifierGroup>;

export function groupForVerifiers(findings: Finding[], workspace: Workspace): VerifierGroup[] {
  const defects = findings.filter((finding) => finding.kind === "defect").sort(byPlace);
  return [...groupBy(defects, (finding) => posix.dirname(finding.file))].flatMap(([directory, inDirectory]) =>
    pack(inDirectory, GROUP_SIZE, () => 1).map((group) => ({
      label: `${oneLine(directory, 60)}/`,
      findings: group.map((finding) => {
        const { id, file, line, end_line, severity, title, body, fix, members } = finding;
        const notes = [members.length === 0 && RAISED_EARLIER, placeFault(finding, workspace)].filter(Boolean);
        return { id, file, line, end_line, severity, title, body, fix, note: notes.join(" ") || null };
      }),
      excerpt: excerptFor(group, workspace),
    })),
  );
}

function excerptFor(findings: Finding[], workspace: Workspace): string {
  const excerpts = [...groupBy(findings, (finding) => finding.file)].flatMap(([path, inFile]) => {
    const changed = workspace.diffOf(path);
    const pieces = changed ? slices(changed, EXCERPT_BYTES) : [];
    const reaching = (line: number) =>
      pieces.find(({ hunks }) => hunks.some((hunk) => hunk.newStart + newLines(hunk).length > line)) ?? pieces.at(-1);
    const wanted = new Set(inFile.map((finding) => reaching(finding.line)));
    return pieces.filter((piece) => wanted.has(piece));
  });
  return excerpts.map((piece) => display(workspace.change.subject, piece).slice(0, 2 * EXCERPT_BYTES)).join("\n");
}

/** A verifier speaks only for its own group, and its first word on a finding stands. Silence changes nothing. */
export function applyVerdicts(findings: Finding[], calls: VerifierCall[]): Finding[] {
  const callOf = new Map(calls.flatMap((call) => call.item.findings.map(({ id }) => [id, call] as const)));
  return findings.map((finding) => {
    const call = callOf.get(finding.id);
    if (!call || call.status === "skipped") return finding;
    if (call.status !== "passed") return { ...finding, reason: `The verifier failed: ${call.error?.message}` };

    const answer = call.data?.verdicts.find(({ id }) => id === finding.id);
    if (!answer) return { ...finding, reason: "The verifier gave no verdict." };
    const judged = { ...finding, verdict: answer.verdict, reason: answer.reason?.trim() || null };
    if (answer.verdict !== "refined") return judged;

    const line = answer.line ?? finding.line;
    const end_line = line === finding.line ? finding.end_line : line;
    return { ...judged, severity: answer.severity ?? finding.severity, line, end_line };
  });
}

import { inert, oneLine } from "../../../engine/text.ts";
import { type Annotation, annotation } from "../../../tools/github/actions.ts";
import { type Finding, formatPlace } from "../findings/finding.ts";
import type { Review } from "../result.ts";
import { caveats, conclusion, provenance } from "./summary.ts";

/** Actions shows this many annotations of each level for a step, and drops the rest unseen. */
const SHOWN_PER_LEVEL = 10;

export function githubReport(review: Review): string {
  const warnings = caveats(review).join("\n");
  const annotations: Annotation[] = [
    ...(review.doubt ? [{ level: "error", title: "The review is inconclusive", message: review.doubt } as const] : []),
    ...(warnings ? [{ level: "notice", title: "About this review", message: warnings } as const] : []),
    ...[...review.findings, ...review.open_questions].map(annotationOf),
  ];

  const counts = { error: 0, warning: 0, notice: 0 };
  const lines = annotations.map((each) => {
    if (++counts[each.level] <= SHOWN_PER_LEVEL) return annotation(each);
    const place = formatPlace({ file: each.file ?? "", line: each.line ?? 0, end_line: each.endLine ?? 0 });
    return inert(oneLine(`Also ${place} ${each.title}`));
  });
  return `${[...lines, inert(oneLine(conclusion(review)))].join("\n")}\n`;
}

function annotationOf(finding: Finding): Annotation {
  const { kind, severity, file, line, end_line, title, body, fix } = finding;
  return {
    level: kind === "question" ? "notice" : severity === "minor" ? "warning" : "error",
    file,
    line,
    endLine: end_line,
    title: oneLine(`${kind === "question" ? kind : severity}: ${title}`, 250),
    message: [body || title, fix && `Fix: ${fix}`, provenance(finding)].filter(Boolean).join("\n\n"),
  };
}

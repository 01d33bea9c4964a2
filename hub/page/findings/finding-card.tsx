import { findingNote, placeOf, TONES } from "../../format/index.ts";
import type { DiffLine } from "../../read/excerpt.ts";
import type { ListedFinding } from "../../read/reviews.ts";
import { link } from "../data/route.ts";
import { Markdown } from "../parts/markdown.tsx";
import { Badge } from "../parts/status.tsx";

export function FindingCard({ finding }: { finding: ListedFinding }) {
  const { id, list, severity, title, body, fix, reason, diff } = finding;
  const isStanding = list === "findings" || list === "open_questions";
  return (
    <article class="finding" aria-label={title}>
      <header>
        <Badge tone={isStanding ? TONES[severity] : "dim"}>{severity}</Badge>
        <h3>{title}</h3>
        {isStanding && (
          <a class="button quiet" href={link("new", "dismiss", JSON.stringify({ finding: id }))}>
            Dismiss
          </a>
        )}
      </header>
      <div class="claim">
        <Markdown text={body} />
        {fix && <Markdown text={`**Fix:** ${fix}`} />}
        {reason && <Markdown text={`**${list === "dismissed" ? "Dismissed" : "Verifier"}:** ${reason}`} />}
        <small>
          {findingNote(finding)} · <code>{id}</code>
        </small>
      </div>
      <figure class="diff">
        <figcaption>{placeOf(finding) || "No file"}</figcaption>
        {diff.length > 0 ? <Diff lines={diff} /> : <p class="hint">These lines are not part of the change.</p>}
      </figure>
    </article>
  );
}

function Diff({ lines }: { lines: DiffLine[] }) {
  return (
    <table>
      <tbody>
        {lines.map(({ mark, old_line, line, text, flagged }) => (
          <tr key={`${old_line} ${line}`} data-mark={mark} data-flagged={flagged}>
            <td>{line ?? old_line}</td>
            <td>{mark}</td>
            <td>{text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

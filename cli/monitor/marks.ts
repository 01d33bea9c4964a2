import { TONES } from "../../hub/format/index.ts";
import type { StepRow } from "../../hub/read/step-rows.ts";
import type { Span } from "./span.tsx";

const MARKS: Record<StepRow["status"], string> = {
  running: "●",
  passed: "✓",
  failed: "✗",
  error: "!",
  waiting: "?",
  interrupted: "‖",
  cancelled: "■",
  skipped: "↓",
  pending: "○",
};

export function markOf(status: StepRow["status"]): Span {
  return { text: `${MARKS[status]} `, tone: TONES[status] };
}

/** A status, state or severity, in its colour. */
export function toned(word: keyof typeof TONES): Span {
  return { text: word, tone: TONES[word] };
}

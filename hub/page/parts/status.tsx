import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleMinus,
  CirclePause,
  CircleQuestionMark,
  CircleStop,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from "lucide-preact";
import type { StepRow } from "../../read/step-rows.ts";

type Status = StepRow["status"];

const LOOKS: Record<Status, [LucideIcon, tone: string]> = {
  running: [LoaderCircle, "busy"],
  passed: [CircleCheck, "good"],
  failed: [CircleX, "bad"],
  error: [CircleAlert, "bad"],
  waiting: [CircleQuestionMark, "warn"],
  interrupted: [CirclePause, "warn"],
  cancelled: [CircleStop, "dim"],
  skipped: [CircleMinus, "dim"],
  pending: [Circle, "dim"],
};

export function toneOf(status: Status): string {
  return LOOKS[status][1];
}

/** Each status has a shape of its own, so colour is never all that tells them apart. */
export function StatusIcon({ status }: { status: Status }) {
  const [Icon, tone] = LOOKS[status];
  return (
    <span class="status-icon" data-tone={tone} role="img" aria-label={status} title={status}>
      <Icon size={16} />
    </span>
  );
}

export function Badge({ tone, children }: { tone: string; children: string }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

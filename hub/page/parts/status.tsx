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
import { TONES, type Tone } from "../../format/index.ts";
import type { StepRow } from "../../read/step-rows.ts";

type Status = StepRow["status"];

const ICONS: Record<Status, LucideIcon> = {
  running: LoaderCircle,
  passed: CircleCheck,
  failed: CircleX,
  error: CircleAlert,
  waiting: CircleQuestionMark,
  interrupted: CirclePause,
  cancelled: CircleStop,
  skipped: CircleMinus,
  pending: Circle,
};

/** Each status has a shape of its own, so colour is never all that tells them apart. */
export function StatusIcon({ status }: { status: Status }) {
  const Icon = ICONS[status];
  return (
    <span class="status-icon" data-tone={TONES[status]} role="img" aria-label={status} title={status}>
      <Icon size={16} />
    </span>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: string }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export const STEP_STATUSES = ["passed", "failed", "error", "waiting", "cancelled", "skipped", "pending"] as const;

/** How a step ended, or that it never started. */
export type StepStatus = (typeof STEP_STATUSES)[number];

/** How a run ended. */
export type EndStatus = Exclude<StepStatus, "skipped" | "pending">;

/** Seen from outside a run that has not ended: its owner is alive, or died without finishing. */
export type OpenStatus = "running" | "interrupted";

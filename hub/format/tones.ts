export type Tone = "good" | "bad" | "warn" | "busy" | "dim";

/** The colour of each status of a run or step, severity of a finding, and state of an agent or worker. */
export const TONES = {
  running: "busy",
  passed: "good",
  failed: "bad",
  error: "bad",
  waiting: "warn",
  interrupted: "warn",
  cancelled: "dim",
  skipped: "dim",
  pending: "dim",

  critical: "bad",
  major: "warn",
  minor: "busy",

  offline: "dim",
  idle: "good",
  thinking: "busy",
  responding: "busy",
  tool_call: "busy",

  starting: "busy",
  working: "busy",
  dialog: "warn",
  stopped: "dim",
  finished: "good",
  missing: "bad",
} as const satisfies Record<string, Tone>;

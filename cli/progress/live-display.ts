import { formatDuration } from "../../engine/duration.ts";
import { describeUsage, dotted } from "../../engine/record/describe.ts";
import type { RunView } from "../../engine/record/view.ts";
import { oneLine } from "../../engine/text.ts";
import type { Workflow } from "../../engine/workflow/model.ts";
import { paint } from "../output/streams.ts";
import type { Display } from "./progress.ts";
import { drawSteps, markOf } from "./step-tree.ts";

/** A run that is over sooner than this never loads Listr2. */
const FIRST_FRAME_MS = 120;
const MOST_FINAL_ROWS = 60;

/** Progress that redraws itself, for a terminal. */
export class LiveDisplay implements Display {
  #timer?: NodeJS.Timeout;
  #animation?: Promise<() => Promise<void>>;

  constructor(private readonly workflow?: () => Workflow | undefined) {}

  start(view: RunView): void {
    this.#timer = setTimeout(() => {
      this.#animation = import("./listr.ts").then(({ animate }) => animate(() => this.#frame(view)));
    }, FIRST_FRAME_MS);
  }

  async pause(): Promise<void> {
    clearTimeout(this.#timer);
    const stop = await this.#animation;
    this.#animation = undefined;
    await stop?.();
  }

  close(view: RunView): void {
    const status = view.finished?.status ?? "error";
    const title = `${markOf(status)} ${heading(view, view.finished?.status ?? "interrupted", view.durationMs)}`;
    const steps = drawSteps(view, [], MOST_FINAL_ROWS, screen().width).map((line) => `  ${line}`);
    process.stderr.write(`${[title, ...steps].join("\n")}\n`);
  }

  #frame(view: RunView): { title: string; lines: string[] } {
    const { height, width } = screen();
    const steps = this.workflow?.()?.body.steps ?? [];
    const upcoming = steps
      .filter(({ label }) => !view.step(label))
      .map((step) => step.id ?? (step.summary || step.label));
    const elapsed = Math.floor((view.durationMs + Date.now() - view.lastTime) / 1000) * 1000;
    return { title: heading(view, "", elapsed), lines: drawSteps(view, upcoming, height, width) };
  }
}

function heading({ started, usage }: RunView, status: string, elapsed: number): string {
  const details = dotted(elapsed > 0 && formatDuration(elapsed), describeUsage(usage), started?.run);
  return `${paint("bold", oneLine(`${started?.workflow} ${status}`, 60))}  ${paint("dim", details)}`;
}

function screen(): { height: number; width: number } {
  return { height: Math.max(3, (process.stderr.rows || 24) - 3), width: (process.stderr.columns || 80) - 7 };
}

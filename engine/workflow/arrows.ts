import type { Block, Step } from "./model.ts";

/** For drawing a block: the steps that each one comes directly after. Clean-up follows the last of the others. */
export function arrowsOf({ steps, finally: cleanUp }: Block): Map<Step, Step[]> {
  const awaited = new Set(steps.flatMap(({ waitsFor }) => [...waitsFor]));
  const last = steps.filter((step) => !awaited.has(step));
  return new Map([
    ...steps.map((step): [Step, Step[]] => [step, directlyBefore(step)]),
    ...cleanUp.map((step, index): [Step, Step[]] => [step, index === 0 ? last : cleanUp.slice(index - 1, index)]),
  ]);
}

/** Leaves out an arrow that a longer way already implies. */
function directlyBefore({ waitsFor }: Step): Step[] {
  if (waitsFor.size < 2) return [...waitsFor];
  const implied = new Set([...waitsFor].flatMap((step) => [...step.waitsFor]));
  for (const step of implied) for (const earlier of step.waitsFor) implied.add(earlier);
  return [...waitsFor].filter((step) => !implied.has(step));
}

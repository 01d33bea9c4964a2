import fc from "fast-check";

const modifiers = {
  elements: fc.constantFrom(undefined, undefined, undefined, 0, 2),
  rounds: fc.constantFrom(undefined, undefined, undefined, 2),
  isSkipped: fc.constantFrom(false, false, false, false, true),
  isFree: fc.boolean(),
};
const { list } = fc.letrec((tie) => ({
  list: fc.array(tie("step"), { minLength: 2, maxLength: 3 }),
  step: fc.oneof(
    { maxDepth: 2 },
    { weight: 2, arbitrary: fc.record({ ...modifiers, fails: fc.constantFrom(false, false, true) }) },
    { weight: 1, arbitrary: fc.record({ ...modifiers, steps: tie("list"), cleansUp: fc.boolean() }) },
  ),
}));

/** Workflows that pass. Each command prints, and gives to `log`, a line that no other command or element does. */
export function randomWorkflows(seed, count) {
  return fc.sample(list, { seed, numRuns: count }).map((shapes) => {
    const steps = toSteps(shapes, "s", "");
    const everything = steps.map(({ id }) => [id, `steps.${id}`]);
    return { steps, outputs: Object.fromEntries(everything) };
  });
}

function toSteps(shapes, prefix, outer) {
  return shapes.map(({ elements, rounds, isSkipped, isFree, fails, steps, cleansUp }, index) => {
    const id = `${prefix}${index}`;
    const where = `${outer}${elements ? ` {{e_${id}}}` : ""}${rounds ? ` {{r_${id}.index}}` : ""}`;
    const read = index > 0 && !isFree ? ` {{steps.${prefix}${index - 1}.status}}` : "";
    const command = (name) => `echo ${name}${where}${read}; log ${name}${where}${read}`;
    return {
      id,
      ...(isFree && { needs: [] }),
      ...(isSkipped && { if: false }),
      ...(elements !== undefined && { for_each: ["x", "y"].slice(0, elements), as: `e_${id}` }),
      ...(rounds && { repeat: { until: `r_${id}.index == ${rounds - 1}`, max: rounds, as: `r_${id}` } }),
      ...(steps ? { steps: toSteps(steps, id, where) } : { run: `${command(id)}; exit ${fails ? 1 : 0}` }),
      ...(fails && { continue_on_error: true }),
      ...(cleansUp && { finally: [{ run: command(`after-${id}`) }] }),
    };
  });
}

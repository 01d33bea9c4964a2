import { type Block, bodyOf, type Step } from "../../engine/workflow/model.ts";
import { load } from "../../library/load.ts";
import { openProject, type ProjectOptions } from "../../library/project.ts";
import { print, printJson } from "../output/streams.ts";

export async function graph(reference: string, flags: ProjectOptions & { json?: boolean }): Promise<void> {
  const { workflow } = await load(reference, await openProject(flags));
  const mermaid = ["flowchart TD", ...drawBlock(workflow.body, "s").map(indent)].join("\n");
  if (flags.json) printJson({ workflow: workflow.name, mermaid });
  else print(mermaid);
}

/** Nodes are numbered, since an id such as `end` means something to Mermaid. */
function drawBlock(block: Block, prefix: string): string[] {
  const node = ({ position }: Step): string => `${prefix}${position}`;
  const awaited = new Set(block.steps.flatMap(({ waitsFor }) => [...waitsFor]));
  const last = block.steps.filter((step) => !awaited.has(step));
  return [
    ...[...block.steps, ...block.finally].flatMap((step) => drawStep(step, node(step))),
    ...block.steps.flatMap((step) => directlyBefore(step).map((other) => `${node(other)} --> ${node(step)}`)),
    ...block.finally.flatMap((step, index) =>
      (index === 0 ? last : block.finally.slice(index - 1, index)).map(
        (other) => `${node(other)} -. finally .-> ${node(step)}`,
      ),
    ),
  ];
}

function drawStep(step: Step, node: string): string[] {
  const { id, summary, conditions, action } = step;
  const label = `"${[id, summary, ...conditions].flatMap((line) => (line ? escaped(line) : [])).join("<br>") || " "}"`;
  const body = action.kind === "group" && bodyOf(step);
  if (body) return [`subgraph ${node} [${label}]`, ...drawBlock(body, `${node}_`).map(indent), "end"];
  const shapes: Record<string, string> = { approval: `{{${label}}}`, workflow: `[[${label}]]` };
  return [`${node}${shapes[action.kind] ?? `[${label}]`}`];
}

/** Leaves out an arrow that a longer way already implies. */
function directlyBefore({ waitsFor }: Step): Step[] {
  if (waitsFor.size < 2) return [...waitsFor];
  const implied = new Set([...waitsFor].flatMap((step) => [...step.waitsFor]));
  for (const step of implied) for (const earlier of step.waitsFor) implied.add(earlier);
  return [...waitsFor].filter((step) => !implied.has(step));
}

function escaped(text: string): string {
  return text.replace(/["#&<>`%]/g, (char) => `#${char.charCodeAt(0)};`);
}

function indent(line: string): string {
  return `  ${line}`;
}

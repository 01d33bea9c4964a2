import type { StepRow } from "../../read/step-rows.ts";

// The graph is drawn down the side of the timeline, as git draws branches: a step keeps its lane until the last step
// that waits for it, and the steps inside another get lanes to the right of their parent's.

export interface Node {
  step: StepRow;
  row: number;
  lane: number;
  /** The first lane that is free for its title. */
  indent: number;
}

export interface Edge {
  from: Node;
  to: Node;
  /** `to` is inside `from`, where otherwise it waits for it. */
  isNesting: boolean;
}

/** Further branches share the last lane. */
const MOST_LANES = 6;

/** `steps` are those on show, each followed by the ones inside it. */
export function layOut(steps: StepRow[]): { nodes: Node[]; edges: Edge[] } {
  const nodes = steps.map((step, row): Node => ({ step, row, lane: 0, indent: 0 }));
  const byPath = new Map(nodes.map((node) => [node.step.path, node]));
  const parentOf = ({ step }: Node) => byPath.get(step.parent ?? "");
  const awaitedBy = ({ step }: Node) => step.needs.flatMap((path) => byPath.get(path) ?? []);

  const edges = nodes.flatMap((to) => {
    const [awaited, parent] = [awaitedBy(to), parentOf(to)];
    if (awaited.length === 0 && parent) return [{ from: parent, to, isNesting: true }];
    return awaited.map((from) => ({ from, to, isNesting: false }));
  });
  const lastNeeded = new Map(edges.filter(({ isNesting }) => !isNesting).map(({ from, to }) => [from, to.row]));

  for (const [parent, siblings] of Map.groupBy(nodes, parentOf)) {
    const firstLane = parent?.indent ?? 0;
    const busyUntil: number[] = [];
    for (const node of siblings) {
      const free = busyUntil.findIndex((row) => row <= node.row);
      const lane = free === -1 ? Math.min(busyUntil.length, MOST_LANES - 1) : free;
      busyUntil[lane] = Math.max(busyUntil[lane] ?? 0, lastNeeded.get(node) ?? node.row);
      node.lane = firstLane + lane;
    }
    for (const node of siblings) node.indent = firstLane + busyUntil.length;
  }
  return { nodes, edges };
}

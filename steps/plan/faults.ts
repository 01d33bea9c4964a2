import picomatch from "picomatch";
import type { Pointer } from "../../engine/json.ts";
import { suggest } from "../../engine/text.ts";
import type { Task } from "./task.ts";

export interface TaskFault {
  /** Within the list of tasks. */
  pointer: Pointer;
  message: string;
}

/** What makes a plan impossible to follow: a bad or repeated id, an unknown dependency, a cycle. */
export function faultsOf(tasks: Task[]): TaskFault[] {
  const ids = tasks.map(({ id }) => id);
  const faults = tasks.flatMap(({ id, depends_on }, index): TaskFault[] => {
    const own: TaskFault[] = [];
    const fault = (message: string, ...keys: Pointer): number => own.push({ pointer: [index, ...keys], message });
    if (!/^[^\s,]+$/.test(id)) fault(`"${id}" cannot be an id. Use one with no space or comma, such as 1.2.`, "id");
    if (ids.indexOf(id) < index) fault(`Two tasks have the id ${id}. Give this one another.`, "id");
    for (const [at, other] of depends_on.entries()) {
      if (!ids.includes(other))
        fault(`Task ${id} depends on "${other}", which is no task. ${suggest(other, ids)}`, "depends_on", at);
    }
    return own;
  });
  return faults.length > 0 ? faults : cycles(tasks);
}

function cycles(tasks: Task[]): TaskFault[] {
  const indexes = new Map(tasks.map(({ id }, index) => [id, index]));
  const cleared = new Set<string>();
  const faults: TaskFault[] = [];
  const visit = (id: string, trail: string[]): void => {
    if (cleared.has(id)) return;
    const index = indexes.get(id) ?? 0;
    const here = [...trail, id];
    for (const [at, next] of tasks[index]?.depends_on.entries() ?? []) {
      if (!here.includes(next)) visit(next, here);
      else {
        const cycle = [id, ...here.slice(here.indexOf(next))].join(" → ");
        faults.push({
          pointer: [index, "depends_on", at],
          message: `These tasks wait for each other in a cycle: ${cycle}. Remove one dependency.`,
        });
      }
    }
    cleared.add(id);
  };
  for (const { id } of tasks) visit(id, []);
  return faults;
}

/** Each pair of tasks that could run at the same time and change the same file. The tasks must have no faults. */
export function overlapsOf(tasks: Task[]): string[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const known = new Map<string, Set<string>>();
  const before = (id: string): Set<string> => {
    const all = known.get(id) ?? new Set(byId.get(id)?.depends_on.flatMap((other) => [other, ...before(other)]));
    known.set(id, all);
    return all;
  };
  const open = tasks.filter(({ status }) => status !== "merged");
  return open.flatMap((a, index) =>
    open.slice(index + 1).flatMap((b) => {
      const file = !before(a.id).has(b.id) && !before(b.id).has(a.id) && sharedFile(a, b);
      return file ? [`Tasks ${a.id} and ${b.id} both change ${file}, and neither depends on the other.`] : [];
    }),
  );
}

export function sharedFile(a: Task, b: Task): string | undefined {
  for (const one of a.files.map(tidy)) {
    for (const other of b.files.map(tidy)) {
      if (covers(one, other)) return other;
      if (covers(other, one)) return one;
    }
  }
  return undefined;
}

const matchers = new Map<string, (path: string) => boolean>();

/** Whether a path, folder or glob takes in another. Brackets are no wildcard, since routes have them in their names. */
function covers(pattern: string, other: string): boolean {
  if (pattern === "" || other === pattern || other.startsWith(`${pattern}/`)) return true;
  if (!/[*?{]/.test(pattern)) return false;
  const matches = matchers.get(pattern) ?? picomatch(pattern.replace(/[[\]()]/g, "\\$&"), { dot: true });
  matchers.set(pattern, matches);
  // Two globs are compared by a file that the second would match, with the ending that the first asks for.
  const ending = /\*([^*/]*)$/.exec(pattern)?.[1] ?? "";
  return matches(other.replace(/\*+$/, `x${ending}`).replace(/\*+/g, "x"));
}

function tidy(path: string): string {
  return path.trim().replace(/^\.?\/|^\.$|\/$/g, "");
}

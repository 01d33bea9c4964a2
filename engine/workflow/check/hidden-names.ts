import { below, keyOf, type Place } from "../../diagnostics.ts";
import type { TypeScope } from "../../expression/expression.ts";
import type { Step } from "../model.ts";

const RESERVED = ["status", "error", "item", "items", "rounds"];
const IN_SCOPE = ["inputs", "vars", "project", "env", "steps", "run", "index", "outputs", "this"];
const CEL_WORDS = (
  "as break const continue else false for function if import in let loop namespace null package prototype return true " +
  "var void while bool bytes cel double google int list map null_type optional string type uint flowReader"
).split(" ");

/** Refuses a name that flow's own names would hide, or that would hide one of them. */
export function reportHiddenNames(step: Step, { names, report }: TypeScope): void {
  const { action, place, forEach, repeat } = step;
  const reserved = (name: string, at: Place): void => {
    if (RESERVED.includes(name)) report(at, `"${name}" is reserved for a field that flow gives to steps. Rename it.`);
  };
  if (step.id === "finally") report(below(place, "id"), '"finally" is reserved for the paths of clean-up steps.');

  if (action.kind === "set") {
    for (const name of Object.keys(action.values)) reserved(name, keyOf(place, "set", name));
  } else if (action.kind === "group") {
    for (const child of [...action.body.steps, ...action.body.finally]) reserved(child.label, below(child.place, "id"));
  } else {
    const isHidden = (name: string): boolean =>
      name === "status" ||
      name === "error" ||
      (name === "rounds" ? !!repeat : name === "item" && (!!forEach || action.kind === "call"));
    for (const name of step.fieldNames.filter(isHidden)) {
      report(place, `This step's output "${name}" would be hidden by the field that flow gives it. Rename the output.`);
    }
  }

  const renames: [string | undefined, string, Place][] = [
    [forEach?.as, "item", below(place, "as")],
    [repeat?.as, "round", below(place, "repeat", "as")],
  ];
  for (const [name, usual, at] of renames) {
    if (name === undefined || name === usual) continue;
    const isTaken = IN_SCOPE.includes(name) || Object.hasOwn(names, name) || forEach?.as === repeat?.as;
    if (CEL_WORDS.includes(name)) report(at, `"${name}" is a reserved word in CEL. Choose another name.`);
    else if (isTaken) report(at, `"${name}" already means something here, and would be hidden. Choose another name.`);
  }
}

import type { TypeScope } from "../../expression/expression.ts";
import type { Reads } from "../model.ts";

const CONSTANTS = ["inputs", "vars", "project"];

/** A scope that adds the constants read through it to `reads`. */
export function noting(reads: Reads, scope: TypeScope): TypeScope {
  const onRead = (name: string, field: string | undefined): void => {
    const isNew = !reads.some((read) => read[0] === name && read[1] === field);
    if (CONSTANTS.includes(name) && isNew) reads.push([name, field]);
  };
  return { ...scope, onRead };
}

import type { Place } from "../../diagnostics.ts";
import { LIMITS } from "../../limits.ts";
import { ANY, describeType, mayBe, type Type } from "../../types/type.ts";
import { type Expression, expressionError, type Scope, type TypeScope, toText } from "../expression.ts";
import { checkParts } from "../template/check.ts";
import { renderParts } from "../template/render.ts";
import type { Block, Part, Slot } from "../template/syntax.ts";
import { joinPieces, type Template } from "../template/template.ts";
import { Unknown } from "../unknown.ts";
import type { Command } from "./command.ts";
import { type Context, SLOT, scanScript } from "./scanner.ts";

const WHOLE_SCRIPT = 'as the whole script. To run a command that is data, say so: run: [bash, -c, "{{…}}"]';
const AFTER_DOLLAR = "In flow, write {{ … }} with no $ before it. For a dollar sign, write \\$.";

/** A `run` script. Its values reach the shell as variables, never as code. */
export class Script implements Expression {
  readonly place: Place;
  readonly #parts: Part[];

  constructor(template: Template) {
    this.place = template.place;
    this.#parts = template.parts ?? [];
  }

  /** Takes each block's first branch, then each block's other one. The run checks the script that it really gets. */
  check(scope: TypeScope): Type {
    const types = checkParts(this.#parts, scope);
    for (const branch of ["body", "otherwise"] as const) {
      const parts = flatten(this.#parts, branch);
      const contexts = contextsOf(parts);
      for (const [index, slot] of parts.filter((part) => typeof part !== "string").entries()) {
        const { hazard, afterDollar } = contexts[index] ?? {};
        const type = types.get(slot) ?? ANY;
        if (afterDollar) scope.report(slot.place, AFTER_DOLLAR);
        else if (hazard && !mayBe(type, "number", "boolean") && !(hazard === WHOLE_SCRIPT && mayBe(type, "array"))) {
          scope.report(slot.place, `${slot.source} is ${describeType(type)}, and cannot stand ${hazard}.`);
        }
      }
    }
    return ANY;
  }

  evaluate(scope: Scope): Command | Unknown {
    const pieces = renderParts(this.#parts, scope);
    const shown = joinPieces(pieces);
    if (shown instanceof Unknown) return shown;
    const contexts = contextsOf(pieces).values();
    const variables: Record<string, string> = {};
    let count = 0;
    const variable = (value: unknown, from: Slot | Block): string => {
      const name = `FLOW_VALUE_${++count}`;
      variables[name] = toWord(value, from);
      return `\${${name}}`;
    };
    const script = pieces.map((piece) =>
      typeof piece === "string" ? piece : quote(piece.value, piece.from, contexts.next().value, variable),
    );
    return { script: script.join(""), variables, shown };
  }
}

function quote(
  value: unknown,
  from: Slot | Block,
  { quoting, wholeWord, afterBackslash, afterDollar, hazard }: Context = { quoting: "bare" },
  variable: (value: unknown, from: Slot | Block) => string,
): string {
  if (afterDollar) throw expressionError(from.place, AFTER_DOLLAR, "unsafe_value");
  if (Array.isArray(value) && wholeWord && (!hazard || hazard === WHOLE_SCRIPT)) {
    return value.map((element) => `"${variable(element, from)}"`).join(" ");
  }
  const backslash = afterBackslash ? "\\" : "";
  if (hazard && value !== null) {
    if (typeof value === "number" || typeof value === "boolean") return `${backslash}${value}`;
    throw expressionError(from.place, `${from.source} is no number, and cannot stand ${hazard}.`, "unsafe_value");
  }
  const reference = variable(value, from);
  return backslash + { bare: `"${reference}"`, double: reference, single: `'"${reference}"'` }[quoting];
}

export function toWord(value: unknown, { source, place }: { source: string; place: Place }): string {
  if (value === null) {
    throw expressionError(place, `${source} is null. If it may be, give it a default: {{default … ""}}.`);
  }
  const word = toText(value);
  if (word.includes("\0")) {
    throw expressionError(place, `${source} holds a NUL byte. Pass it by with.stdin.`, "unsafe_value");
  }
  if (Buffer.byteLength(word) > LIMITS.wordBytes) {
    throw expressionError(place, `${source} is over 128 KiB. Pass it by with.stdin.`, "value_too_large");
  }
  return word;
}

function contextsOf(pieces: unknown[]): Context[] {
  const script = pieces.map((piece) => (typeof piece === "string" ? piece.replaceAll(SLOT, " ") : SLOT)).join("");
  const contexts = scanScript(script);
  if (contexts[0] && /^(["']?)\0\1$/.test(script.trim())) contexts[0].hazard = WHOLE_SCRIPT;
  return contexts;
}

function flatten(parts: Part[], branch: "body" | "otherwise"): (string | Slot)[] {
  return parts.flatMap((part) => {
    if (typeof part === "string" || part.kind === "slot") return part;
    return flatten(part[branch].length > 0 ? part[branch] : part.body, branch);
  });
}

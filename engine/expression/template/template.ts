import type { Place } from "../../diagnostics.ts";
import { ANY, mayBe, TEXT, type Type } from "../../types/type.ts";
import { type Compiling, type Expression, type Scope, type TypeScope, toText } from "../expression.ts";
import { holdsUnknown, Unknown } from "../unknown.ts";
import { checkParts } from "./check.ts";
import { parseTemplate } from "./parse.ts";
import { type Piece, renderParts } from "./render.ts";
import type { Part, Slot } from "./syntax.ts";

export class Template implements Expression {
  readonly place: Place;
  /** Undefined if its syntax is broken. */
  readonly parts: Part[] | undefined;
  /** The one `{{…}}` that is the whole template. Its value keeps its type. */
  readonly lone: Slot | undefined;

  constructor(text: string, place: Place, compiling: Compiling) {
    this.place = place;
    this.parts = parseTemplate(text, place, compiling);
    const [first, second] = this.parts ?? [];
    this.lone = typeof first === "object" && first.kind === "slot" && second === undefined ? first : undefined;
  }

  check(scope: TypeScope): Type {
    if (!this.parts) return ANY;
    const types = checkParts(this.parts, scope);
    for (const [{ place }, type] of types) {
      // "${{price}}" is a sum of money. Before anything but a number, the $ is a habit from elsewhere.
      const afterDollar = place.within?.text[place.within.offset - 1] === "$";
      if (afterDollar && !mayBe(type, "number")) scope.report(place, "In flow, write {{ … }} with no $ before it.");
    }
    return this.lone ? (types.get(this.lone) ?? ANY) : TEXT;
  }

  evaluate(scope: Scope): unknown {
    const pieces = renderParts(this.parts ?? [], scope);
    const [first] = pieces;
    return this.lone && typeof first === "object" ? first.value : joinPieces(pieces);
  }
}

export function joinPieces(pieces: Piece[]): string | Unknown {
  const values = pieces.map((piece) => (typeof piece === "string" ? piece : piece.value));
  const text = values.map((value) => (value instanceof Unknown ? value.text : toText(value))).join("");
  return holdsUnknown(values) ? new Unknown(text) : text;
}

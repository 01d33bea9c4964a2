import type { Place } from "../../diagnostics.ts";
import { ANY, type Type } from "../../types/type.ts";
import type { Expression, Scope, TypeScope } from "../expression.ts";
import { checkParts } from "../template/check.ts";
import { type Piece, renderParts } from "../template/render.ts";
import { joinPieces, type Template } from "../template/template.ts";
import { holdsUnknown, type Unknown } from "../unknown.ts";
import { toWord } from "./script.ts";

/** A `run` list: a program and its arguments. As in a script, a lone list is one word per element, and null is refused. */
export class Argv implements Expression {
  constructor(
    readonly place: Place,
    private readonly words: Template[],
  ) {}

  check(scope: TypeScope): Type {
    for (const { parts } of this.words) checkParts(parts ?? [], scope);
    return ANY;
  }

  evaluate(scope: Scope): { argv: (string | Unknown)[] } {
    const words = this.words.flatMap(({ parts, lone }): Piece[][] => {
      const pieces = renderParts(parts ?? [], scope);
      const [first] = pieces;
      const list = lone && typeof first === "object" && Array.isArray(first.value) ? first.value : undefined;
      return list && lone ? list.map((value) => [{ value, from: lone }]) : [pieces];
    });
    const shown = words.map(joinPieces);
    if (holdsUnknown(shown)) return { argv: shown };
    const text = (piece: Piece): string => (typeof piece === "string" ? piece : toWord(piece.value, piece.from));
    return { argv: words.map((pieces) => pieces.map(text).join("")) };
  }
}

import { below, type Place } from "../diagnostics.ts";
import { isMap, mapValues, type Pointer } from "../json.ts";
import { typeOfValue } from "../types/derive.ts";
import type { Type } from "../types/type.ts";
import type { Compiling, Expression, Scope, TypeScope } from "./expression.ts";

/** A template within data. */
class Hole {
  /** Known once the data has been checked. */
  type: Type = {};

  constructor(
    readonly pointer: Pointer,
    readonly template: Expression,
  ) {}
}

/** YAML data with templates inside, at any depth. */
export class Data implements Expression {
  private constructor(
    readonly place: Place,
    private readonly shape: unknown,
    readonly holes: Hole[],
  ) {}

  static async compile(value: unknown, place: Place, compiling: Compiling): Promise<Data> {
    if (!hasTemplate(value)) return new Data(place, value, []);
    const { Template } = await import("./template/template.ts");
    const holes: Hole[] = [];
    const shape = mapLeaves(value, (leaf, pointer) => {
      if (!hasTemplate(leaf)) return leaf;
      holes.push(new Hole(pointer, new Template(leaf as string, below(place, ...pointer), compiling)));
      return holes.at(-1);
    });
    return new Data(place, shape, holes);
  }

  check(scope: TypeScope): Type {
    for (const hole of this.holes) hole.type = hole.template.check(scope);
    return typeOfValue(this.shape, (value) => (value instanceof Hole ? value.type : undefined));
  }

  evaluate(scope: Scope): unknown {
    return this.fill((hole) => hole.template.evaluate(scope));
  }

  /** A copy with something in each hole. */
  fill(content: (hole: Hole) => unknown): unknown {
    return mapLeaves(this.shape, (leaf) => (leaf instanceof Hole ? content(leaf) : leaf));
  }
}

export function hasTemplate(value: unknown): boolean {
  if (typeof value === "string") return value.includes("{{");
  return typeof value === "object" && Object.values(value ?? {}).some(hasTemplate);
}

function mapLeaves(value: unknown, to: (leaf: unknown, pointer: Pointer) => unknown, pointer: Pointer = []): unknown {
  const inner = (part: unknown, key: string | number): unknown => mapLeaves(part, to, [...pointer, key]);
  if (Array.isArray(value)) return value.map(inner);
  return isMap(value) && !(value instanceof Hole) ? mapValues(value, inner) : to(value, pointer);
}

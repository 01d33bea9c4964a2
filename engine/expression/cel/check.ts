import type { ASTNode } from "@marcbachmann/cel-js";
import { type Place, within } from "../../diagnostics.ts";
import { suggest } from "../../text.ts";
import { typeOfValue } from "../../types/derive.ts";
import {
  ANY,
  BOOLEAN,
  describeType,
  INTEGER,
  listOf,
  mapOf,
  mayBe,
  NUMBER,
  TEXT,
  type Type,
  union,
  unionOf,
} from "../../types/type.ts";
import { checkAccesses } from "../access.ts";
import { notACondition } from "../compile.ts";
import type { TypeScope } from "../expression.ts";
import { BINDERS, type Chain } from "./rewrite.ts";

type Locals = Record<string, Type>;

const RESULTS: [RegExp, Type][] = [
  [/^(size|int|indexOf|lastIndexOf)$/, INTEGER],
  [/^double$/, NUMBER],
  [/^(string|trim|join|substring|lowerAscii|upperAscii)$/, TEXT],
  [/^(bool|has|contains|startsWith|endsWith|matches|all|exists|exists_one)$/, BOOLEAN],
  [/^split$/, listOf(TEXT)],
];
const ON_TEXT = /^(contains|startsWith|endsWith|matches|trim|split|substring|lowerAscii|upperAscii)$/;

/** Follows the workflow's types through an expression. CEL's own checker sees every name as dynamic. */
export class CelChecker {
  constructor(
    private readonly chains: Map<ASTNode, Chain>,
    private readonly place: Place,
    private readonly scope: TypeScope,
  ) {}

  check(node: ASTNode, locals: Locals = {}): Type {
    const inner = (part: ASTNode): Type => this.check(part, locals);
    const chain = this.chains.get(node);
    if (chain) {
      chain.computed.forEach(inner);
      return checkAccesses(chain.start && inner(chain.start), chain.accesses, this.scope, chain.guarded);
    }
    switch (node.op) {
      case "value":
        if (typeof node.args === "bigint") return INTEGER;
        return typeof node.args === "object" && node.args !== null ? ANY : typeOfValue(node.args);
      case "id":
        return locals[node.args] ?? ANY;
      case ".":
      case ".?":
        inner(node.args[0]);
        return ANY;
      case "call":
        node.args[1].forEach(inner);
        return resultOf(node.args[0]);
      case "rcall":
        return this.#method(node, ...node.args, locals);
      case "list":
        return listOf(unionOf(node.args.map(inner)));
      case "map": {
        const fields = node.args.map(([key, value]) => [key.op === "value" ? key.args : inner(key), inner(value)]);
        const named = fields.every(([key]) => typeof key === "string");
        return named ? { ...mapOf(Object.fromEntries(fields)), sampled: true } : { kinds: ["object"] };
      }
      case "?:":
        this.#condition(node.args[0], locals);
        return union(inner(node.args[1]), inner(node.args[2]));
      case "!_":
        return this.#condition(node.args, locals);
      case "-_":
        return inner(node.args);
      case "&&":
      case "||":
        for (const operand of node.args) this.#condition(operand, locals);
        return BOOLEAN;
      default:
        return this.#operator(node, node.args, inner(node.args[0]), inner(node.args[1]));
    }
  }

  #operator(node: ASTNode, [leftNode, rightNode]: [ASTNode, ASTNode], left: Type, right: Type): Type {
    if (node.op === "[]" || node.op === "[?]") return ANY;
    if (node.op === "in") {
      if (!mayBe(right, "array", "object")) {
        this.#report(
          rightNode,
          `"in" needs a list or a map, but this is ${describeType(right)}. Use contains() on text.`,
        );
      }
      if (rightNode.op === "list") for (const element of rightNode.args) this.#choice(left, element);
      return BOOLEAN;
    }
    if (right.kinds?.length && !mayBe(left, ...right.kinds)) {
      const operands = `${describeType(left)} and ${describeType(right)}`;
      this.#report(node, `${node.op} cannot work on ${operands}. Convert one with int(), double() or string().`);
    } else if (node.op === "==" || node.op === "!=") {
      this.#choice(left, rightNode);
      this.#choice(right, leftNode);
    }
    if (/[=<>]/.test(node.op)) return BOOLEAN;
    const result = union(left, right);
    return result.choices ? { kinds: result.kinds } : result;
  }

  #method(node: ASTNode, name: string, receiver: ASTNode, args: ASTNode[], locals: Locals): Type {
    const subject = this.check(receiver, locals);
    if (ON_TEXT.test(name) && !mayBe(subject, "string")) {
      const advice = name === "contains" ? " Write: value in list" : "";
      this.#report(node, `${name}() works on text, but this is ${describeType(subject)}.${advice}`);
    }
    const [variable, ...bodies] = args;
    if (!BINDERS.includes(name) || variable?.op !== "id") {
      for (const arg of args) this.check(arg, locals);
      return resultOf(name);
    }
    if (!mayBe(subject, "array", "object")) {
      this.#report(node, `${name}() works on a list or a map, but this is ${describeType(subject)}.`);
    }
    const element = subject.kinds?.join() === "array" ? (subject.element ?? ANY) : ANY;
    const last = bodies.map((body) => this.check(body, { ...locals, [variable.args]: element })).at(-1) ?? ANY;
    if (name === "map" || name === "filter") return listOf(name === "map" ? last : element);
    return resultOf(name);
  }

  #condition(node: ASTNode, locals: Locals): Type {
    const type = this.check(node, locals);
    if (!mayBe(type, "boolean")) this.#report(node, notACondition(type));
    return BOOLEAN;
  }

  /** Comparing a status with "success" is always false, so it is a mistake. */
  #choice({ choices }: Type, node: ASTNode): void {
    if (!choices || node.op !== "value" || typeof node.args !== "string" || choices.includes(node.args)) return;
    this.#report(node, `This is never "${node.args}". ${suggest(node.args, choices.filter(Boolean).map(String))}`);
  }

  #report(node: ASTNode, message: string): void {
    this.scope.report(within(this.place, node.input, node.start), message);
  }
}

function resultOf(name: string): Type {
  return RESULTS.find(([names]) => names.test(name))?.[1] ?? ANY;
}

import {
  type ASTNode,
  type TypeError as CelTypeError,
  EvaluationError,
  ParseError,
  type ParseResult,
} from "@marcbachmann/cel-js";
import { type Place, type Report, within } from "../../diagnostics.ts";
import { FlowError, messageOf } from "../../errors.ts";
import { ANY, type Type } from "../../types/type.ts";
import { read } from "../access.ts";
import { type Expression, expressionError, type Scope, type TypeScope } from "../expression.ts";
import { orUnknown } from "../unknown.ts";
import { CelChecker } from "./check.ts";
import { environment, Reader } from "./environment.ts";
import { type Chain, rewrite } from "./rewrite.ts";
import { explainCelError, findHyphenatedName } from "./slips.ts";
import { fromCel, toCel } from "./values.ts";

export class Cel implements Expression {
  readonly place: Place;
  readonly #source: string;
  readonly #throughNull: boolean;
  readonly #parsed?: { ast: ASTNode; chains: Map<ASTNode, Chain>; run: ParseResult };

  /** With `throughNull`, reading through null gives null and is no error. */
  constructor(source: string, place: Place, report: Report, throughNull: boolean) {
    this.place = place;
    this.#source = source;
    this.#throughNull = throughNull;
    const { error } = environment.check(source);
    const slip = findHyphenatedName(source) ?? (error && explainCelError(source, error as ParseError | CelTypeError));
    if (slip) {
      report(within(place, source, slip.offset), slip.message);
      return;
    }
    const { ast } = environment.parse(source);
    const { text, chains } = rewrite(ast, place);
    try {
      this.#parsed = { ast, chains, run: environment.parse(text) };
    } catch (thrown) {
      if (!(thrown instanceof ParseError)) throw thrown;
      report(place, `${thrown.summary}. Split this expression over several set steps.`);
    }
  }

  check(scope: TypeScope): Type {
    return this.#parsed ? new CelChecker(this.#parsed.chains, this.place, scope).check(this.#parsed.ast) : ANY;
  }

  evaluate(scope: Scope): unknown {
    const chains = [...(this.#parsed?.chains.values() ?? [])];
    let lastNull: string | undefined;
    let wentThroughNull = false;
    const flowReader = new Reader((number, start, computed) => {
      const chain = chains[number] as Chain;
      const rules = { guarded: chain.guarded, throughNull: this.#throughNull };
      const keys = computed.values();
      let value = chain.start ? start : scope;
      for (const access of chain.accesses) {
        wentThroughNull ||= value === null && !chain.guarded;
        value = read(value, access.key ?? keys.next().value, access, rules);
      }
      if (value === null && !chain.guarded) lastNull = chain.source;
      return chain.start ? value : toCel(value);
    });

    try {
      return orUnknown(this.#source, () => fromCel(this.#parsed?.run({ flowReader })));
    } catch (thrown) {
      if (thrown instanceof FlowError) throw thrown;
      const summary = thrown instanceof EvaluationError ? thrown.summary : messageOf(thrown);
      if (!lastNull || !summary.includes("null")) {
        throw expressionError(this.place, `${summary.replace(/dyn<(\w+)>/g, "$1")}, in: ${this.#source.trim()}`);
      }
      if (wentThroughNull && this.#throughNull) return null;
      throw expressionError(this.place, `${lastNull} is null. Test it first: ${lastNull} != null && …`);
    }
  }
}

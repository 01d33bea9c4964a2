import { findHazards, type Word } from "./hazards.ts";

/** Marks where a value goes. No script can hold one. */
export const SLOT = "\0";

/** How the shell would read a value at one spot in a script. */
export interface Context {
  quoting: "bare" | "double" | "single";
  /** It is all of a word, so a list can become several. */
  wholeWord?: boolean;
  afterBackslash?: boolean;
  afterDollar?: boolean;
  /** Where the shell would evaluate the value or could not expand it, and what to write. */
  hazard?: string;
}

const ARITHMETIC = "in arithmetic, which runs commands hidden in text. Give it a number";
const BACKTICKS = "in backticks. Write $(…) instead";
const PARAMETER = "inside ${…}. Assign it to a variable first";
const ANSI_QUOTES = "inside $'…'. Use ordinary quotes";
const QUOTED_HEREDOC = "in a quoted heredoc, where nothing expands. Write <<EOF without quotes";
const DELIMITER = "as the end mark of a heredoc. Use a fixed one";

const HEREDOC = /<<(-?)[ \t]*((?:"[^"]*"|'[^']*'|\\.|[^\s;&|<>()])+)/y;
const OPERATOR = /[;&|<>()\n]/;

/**
 * The context of each SLOT in a bash script. This is no full parser, and need not be:
 * a value travels in a variable, so a misread context can garble it but never run it.
 */
export function scanScript(script: string): Context[] {
  const scanner = new Scanner(script);
  scanner.commands();
  return scanner.contexts;
}

interface Heredoc {
  delimiter: string;
  quoted: boolean;
  stripsTabs: boolean;
  /** Stands for the body in its command. */
  word: Word;
}

class Scanner {
  readonly contexts: Context[] = [];
  readonly #heredocs: Heredoc[] = [];
  #at = 0;

  constructor(private readonly script: string) {}

  /** Reads commands to the end, or to the `)` that closes a `$(`. */
  commands(substitution = false): void {
    let words: Word[] = [];
    let depth = 0;
    let cases = 0;
    let inTest = false;
    while (this.#at < this.script.length) {
      const char = this.#peek();
      if (char === " " || char === "\t") this.#at++;
      else if (this.#take("\\\n")) continue;
      else if (char === "#") this.#skipTo(this.#lineEnd());
      else if (this.#take("((")) this.#enclosed("(", ")", 2, ARITHMETIC);
      else if (this.#take("<<<")) words.push({ text: "<<<", slots: [] });
      else if (this.script.startsWith("<<", this.#at)) words.push({ text: "<<<", slots: [] }, this.#heredoc());
      else if (this.#take("<(") || this.#take(">(")) this.commands(true);
      else if (OPERATOR.test(char)) {
        this.#at++;
        if (char === "\n") this.#heredocBodies();
        if (char === "(") depth++;
        // Within a `case`, an unmatched `)` ends a pattern.
        if (char === ")" && depth === 0 && cases === 0 && substitution) break;
        if (char === ")" && depth > 0) depth--;
        const continues = inTest || /[<>]/.test(char) || (char === "|" && !this.#take("|"));
        if (continues) words.push({ text: char, slots: [] });
        else {
          findHazards(words);
          words = [];
        }
      } else {
        const word = this.#word();
        if (word.text === "case" && words.length === 0) cases++;
        if (word.text === "esac" && cases > 0) cases--;
        if (word.text === "[[" || word.text === "]]") inTest = word.text === "[[";
        words.push(word);
      }
    }
    findHazards(words);
  }

  #word(): Word {
    const start = this.#at;
    const word: Word = { text: "", slots: [] };
    while (this.#at < this.script.length && !/[ \t]/.test(this.#peek()) && !OPERATOR.test(this.#peek())) {
      if (this.#take("'")) this.#singleQuoted(word);
      else if (this.#take("$'")) this.#enclosed("", "'", 1, ANSI_QUOTES);
      else if (this.#take('"')) this.#doubleQuoted(word);
      else this.#unit(word, "bare");
    }
    const [only] = word.slots;
    if (only && this.script.slice(start, this.#at) === SLOT) only.wholeWord = true;
    return word;
  }

  #singleQuoted(word: Word): void {
    while (this.#at < this.script.length && !this.#take("'")) this.#literal(word, { quoting: "single" });
  }

  #doubleQuoted(word: Word): void {
    while (this.#at < this.script.length && !this.#take('"')) this.#unit(word, "double");
  }

  /** One character, escape or expansion, where expansions work. */
  #unit(word: Word, quoting: Context["quoting"], hazard?: string): void {
    if (this.#take("\\")) this.#literal(word, { quoting, hazard, afterBackslash: true });
    else if (this.#take("$((")) this.#enclosed("(", ")", 2, ARITHMETIC);
    else if (this.#take("$(")) this.commands(true);
    else if (this.#take("$[")) this.#enclosed("[", "]", 1, ARITHMETIC);
    else if (this.#take("${")) this.#enclosed("", "}", 1, PARAMETER);
    else if (this.#take("`")) this.#enclosed("", "`", 1, BACKTICKS);
    else if (this.#take("$$")) word.text += "$$";
    else if (this.script.startsWith(`$${SLOT}`, this.#at) && this.#take("$")) {
      this.#literal(word, { quoting, afterDollar: true });
    } else this.#literal(word, { quoting, hazard });
  }

  /** Reads up to the last of `depth` closing marks. Every value on the way has the hazard. */
  #enclosed(open: string, close: string, depth: number, hazard: string): void {
    const inner: Word = { text: "", slots: [] };
    const expands = hazard === ARITHMETIC || hazard === PARAMETER;
    for (let remaining = depth; remaining > 0 && this.#at < this.script.length; ) {
      if (this.#take(close)) remaining--;
      else if (open && this.#take(open)) remaining++;
      else if (expands || this.#peek() === "\\") this.#unit(inner, "double", hazard);
      else this.#literal(inner, { quoting: "double", hazard });
    }
  }

  #heredoc(): Word {
    HEREDOC.lastIndex = this.#at;
    const [whole = "<<", dash, mark = ""] = HEREDOC.exec(this.script) ?? [];
    this.#skipTo(this.#at + whole.length, DELIMITER);
    const word: Word = { text: "", slots: [] };
    const delimiter = mark.replace(/["'\\]/g, "");
    if (mark) this.#heredocs.push({ delimiter, quoted: delimiter !== mark, stripsTabs: dash === "-", word });
    return word;
  }

  #heredocBodies(): void {
    for (const { delimiter, quoted, stripsTabs, word } of this.#heredocs.splice(0)) {
      while (this.#at < this.script.length) {
        const line = this.script.slice(this.#at, this.#lineEnd());
        const isLast = (stripsTabs ? line.replace(/^\t+/, "") : line) === delimiter;
        if (quoted || isLast) this.#skipTo(this.#lineEnd() + 1, QUOTED_HEREDOC);
        else while (this.#at < this.script.length && !this.#take("\n")) this.#unit(word, "double");
        if (isLast) break;
      }
    }
  }

  #skipTo(end: number, hazard?: string): void {
    const skipped: Word = { text: "", slots: [] };
    while (this.#at < end) this.#literal(skipped, { quoting: "double", hazard });
  }

  #literal(word: Word, context: Context): void {
    const char = this.#peek();
    this.#at++;
    word.text += char;
    if (char !== SLOT) return;
    word.slots.push(context);
    this.contexts.push(context);
  }

  #lineEnd(): number {
    const end = this.script.indexOf("\n", this.#at);
    return end === -1 ? this.script.length : end;
  }

  #peek(): string {
    return this.script.charAt(this.#at);
  }

  #take(text: string): boolean {
    const found = this.script.startsWith(text, this.#at);
    if (found) this.#at += text.length;
    return found;
  }
}

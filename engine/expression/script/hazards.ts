import type { Context } from "./scanner.ts";

export interface Word {
  /** Without its quotes. */
  text: string;
  slots: Context[];
}

const AS_CODE = 'To run a command that is data, say so: run: [bash, -c, "{{…}}"]';
const NUMERIC = "which runs commands hidden in text. Give it a number";
const AS_NAME = "as a variable's name, which runs commands hidden in text. Use a fixed name";

const SHELL = /^(?:.*\/)?(?:sh|bash|zsh|dash|ksh)$/;
const BEFORE_COMMAND = /^(?:if|then|elif|else|while|until|do|time|command|builtin|[!{]|\w+=.*)$/s;
const COMPARISON = /^-(?:eq|ne|lt|le|gt|ge)$/;

/** Marks the values in a pipeline that a command would evaluate after the shell has expanded them. */
export function findHazards(pipeline: Word[]): void {
  let start = 0;
  for (let end = 0; end <= pipeline.length; end++) {
    const inTest = pipeline[start]?.text === "[[";
    if (end < pipeline.length && (pipeline[end]?.text !== "|" || inTest)) continue;
    const words = pipeline.slice(start, end);
    const printer = /^(?:echo|printf)$/.test(pipeline[0]?.text ?? "") ? pipeline.slice(0, start) : [];
    inNestedShell(words, printer);
    inBuiltIn(words);
    start = end + 1;
  }
}

function inNestedShell(words: Word[], piped: Word[]): void {
  const shell = words.findIndex(({ text }) => SHELL.test(text));
  if (shell === -1) return;
  const args = words.slice(shell + 1);
  const isOption = ({ text }: Word, index: number): boolean =>
    /^[-+]/.test(text) || /^[-+]\w*o$/.test(args[index - 1]?.text ?? "");
  const first = args.findIndex((word, index) => !isOption(word, index));
  const options = first === -1 ? args : args.slice(0, first);
  if (options.some(({ text }) => /^-[a-z]*c[a-z]*$/.test(text))) {
    mark([args[first]], `in the script of sh -c. Pass it as an argument: sh -c 'echo "$1"' sh {{…}}`);
  } else if (shell === 0 && (first === -1 || args[first]?.text === "<<<")) {
    mark([...piped, args[first + 1]], `in a script that another shell reads. ${AS_CODE}`);
  }
}

function inBuiltIn(words: Word[]): void {
  for (const word of words) {
    if (/^\w+\[[^\]]*\0.*\]\+?=/s.test(word.text)) mark([word], `as an array index, ${NUMERIC}`, /\]\+?=/);
  }
  const start = words.findIndex(({ text }) => !BEFORE_COMMAND.test(text));
  const [command, ...rest] = start === -1 ? [] : words.slice(start);
  const redirection = rest.findIndex(({ text }) => /^[<>]+$/.test(text));
  const args = redirection === -1 || command?.text === "[[" ? rest : rest.slice(0, redirection);
  const after = (pattern: RegExp): Word[] => args.filter((_, index) => pattern.test(args[index - 1]?.text ?? ""));

  switch (command?.text) {
    case "eval":
    case "alias":
      mark(args, `after ${command.text}. ${AS_CODE}`);
      break;
    case "trap":
      mark(args, `in the script of a trap. Assign it first: file={{…}}; trap 'rm "$file"' EXIT`);
      break;
    case "let":
      mark(args, `after let, ${NUMERIC}`);
      break;
    case "[[": {
      const before = args.filter((_, index) => COMPARISON.test(args[index + 1]?.text ?? ""));
      mark([...before, ...after(COMPARISON)], `in [[ … -eq … ]], ${NUMERIC}, or use [ … ]`);
      mark(after(/^-v$/), AS_NAME);
      break;
    }
    case "[":
    case "test":
    case "printf":
      mark(after(/^-v$/), AS_NAME);
      break;
    case "read":
    case "unset": {
      const optionValues = after(/^-\w*[dinNptu]$/);
      mark(
        args.filter((word) => !optionValues.includes(word)),
        AS_NAME,
      );
      break;
    }
    case "declare":
    case "typeset":
    case "local":
      if (args.some(({ text }) => /^-\w*[in]/.test(text))) mark(args, `after ${command.text} -i or -n, ${NUMERIC}`);
      else mark(args, AS_NAME, /=/);
  }
}

/** Marks each word's values, or only those before `until`. */
function mark(words: (Word | undefined)[], hazard: string, until?: RegExp): void {
  for (const word of words) {
    if (!word) continue;
    const count = until ? (word.text.split(until)[0] ?? "").split("\0").length - 1 : word.slots.length;
    for (const slot of word.slots.slice(0, count)) slot.hazard ??= hazard;
  }
}

import { invalidInput } from "../../engine/errors.ts";
import { digest } from "../../engine/hash.ts";

const MAX_LENGTH = 60;
const NAME = /^\w[\w-]*$/;

/** What is wrong with a session's name. tmux silently changes `.`, `:`, `$` and `\`, so that two names become one. */
export function faultOfName(name: string): string | undefined {
  if (NAME.test(name) && name.length <= MAX_LENGTH) return undefined;
  const form = `Use up to ${MAX_LENGTH} letters, digits, "_" and "-", not starting with "-"`;
  return `${JSON.stringify(name)} cannot be a session's name. ${form}, such as "${tidy(name) || "build"}".`;
}

export function validName(name: string): string {
  const fault = faultOfName(name);
  if (fault) throw invalidInput(fault);
  return name;
}

/** A valid name made of any text, such as a repository's and a branch's. Text that had to change gets a hash. */
export function toSessionName(...parts: string[]): string {
  const plain = parts.join("-");
  return faultOfName(plain) ? `${tidy(plain).slice(0, MAX_LENGTH - 7) || "_"}-${digest(parts).slice(0, 6)}` : plain;
}

function tidy(text: string): string {
  return (text.match(/\w+/g) ?? []).join("-").slice(0, MAX_LENGTH);
}

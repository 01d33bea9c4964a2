import type { YAMLError } from "yaml";
import type { Report } from "../diagnostics.ts";
import type { Source } from "../source.ts";
import { Converter, QUOTE_THE_BANG, QUOTE_THE_TEMPLATE } from "./convert.ts";
import { parseYamlDocument } from "./document.ts";
import { findExcess } from "./size.ts";

/** The file's data, or undefined if its syntax is broken. */
export function parseYaml(source: Source, report: Report): unknown {
  const { text } = source;
  const reportAt = (offset: number, message: string): void => report({ source, within: { text, offset } }, message);
  const excess = findExcess(text);
  if (excess) return void reportAt(excess.offset, excess.message);
  const document = parseYamlDocument(text);
  if (document.errors.length === 0) return new Converter(text, reportAt).convert(document.contents).value;

  // After an error the parser is guessing, so a later one only counts if it is a known slip.
  const seen = new Set<number>();
  for (const [index, error] of document.errors.slice(0, 100).entries()) {
    const start = text.lastIndexOf("\n", error.pos[0] - 1) + 1;
    if (seen.has(start)) continue;
    seen.add(start);
    const line = text.slice(start, start + 2000).split("\n", 1)[0] ?? "";
    const slip = SLIPS.find(({ pattern, code }) => (!code || code === error.code) && pattern.test(line));
    if (slip) reportAt(start + (slip.pattern.exec(line)?.[0].length ?? 0), slip.message);
    else if (index === 0) reportAt(error.pos[0], explain(error));
  }
  return undefined;
}

/** Each pattern matches a line up to where its fault is. */
const SLIPS: { pattern: RegExp; code?: string; message: string }[] = [
  { pattern: /^ *(?=```)/, message: "This is a Markdown code fence. Remove it, and the one that closes it." },
  { pattern: /^ *(?=\t)/, message: "YAML does not allow tabs for indentation. Use spaces." },
  { pattern: /^ *(?=\u00a0)/, message: "This line is indented with non-breaking spaces. Use ordinary spaces." },
  { pattern: /^[ -]*[\w-]+:(?=\u00a0)/, message: "This is a non-breaking space. Use an ordinary one." },
  { pattern: /^(?=<{7} |={7}$|>{7} )/, message: "This is a merge conflict marker. Resolve the conflict." },
  { pattern: /^[ -]*(?:[\w-]+: +|(?<=- ))(?=\{\{)/, message: QUOTE_THE_TEMPLATE },
  { pattern: /^[ -]*[\w-]+: +(?=!)/, message: QUOTE_THE_BANG },
  {
    pattern: /^[ -]*[\w-]+: +[[{](?:[^"'{]|"[^"]*"|'[^']*')*(?=\{\{)/,
    message: "Inside [ ] or { }, a value that holds {{ needs quotes around all of it.",
  },
  {
    pattern: /^[ -]*[\w-]+: +(?=[^\s"'[{].*:(?: |$))/,
    code: "BLOCK_AS_IMPLICIT_KEY",
    message: 'YAML reads the ": " in this value as another key. Put the whole value in quotes, or under a |.',
  },
  {
    pattern: /^[ -]*[\w-]+: +(?=(?:"[^"]*"|'[^']*'|\[.*\]) *[^\s#])/,
    code: "UNEXPECTED_TOKEN",
    message: "YAML ends this value at its closing quote or bracket. Put the whole value in quotes, or under a |.",
  },
];

function explain({ code, message }: YAMLError): string {
  if (code === "MULTIPLE_DOCS") return "A file holds one YAML document. Remove this --- or split the file.";
  if (code === "RESOURCE_EXHAUSTION") return "This is nested too deep to read.";
  if (code === "BAD_DQ_ESCAPE") return `${message}. Use single quotes, or double the backslash.`;
  const indentation = ["BAD_INDENT", "BLOCK_AS_IMPLICIT_KEY", "MULTILINE_IMPLICIT_KEY"].includes(code);
  return `Invalid YAML: ${message}.${indentation ? " Check the indentation here and just above." : ""}`;
}

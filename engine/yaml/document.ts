import { type Document, parseDocument } from "yaml";

/** Repeated keys are found while converting: the library's own search for them is quadratic. */
export function parseYamlDocument(text: string): Document.Parsed {
  return parseDocument(text, { uniqueKeys: false, prettyErrors: false });
}

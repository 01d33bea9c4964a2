import { basename } from "node:path";
import type { FileDiff } from "../../../tools/git/patch.ts";
import { findSecrets } from "../../../tools/secrets.ts";
import type { Raised } from "../findings/answers.ts";
import { groupBy } from "../lists.ts";
import { type ShownLine, shownLines } from "./shown-lines.ts";

export async function leakedSecrets(files: FileDiff[]): Promise<Raised[]> {
  const findings = new Map<string, Raised>();
  for (const [name, texts] of groupBy(files.map(shownLines), scannedAs)) {
    const lines = texts.flat();
    const content = lines.map(({ text }) => text.replace(/[\r\u2028\u2029]/g, " ")).join("\n");
    for (const secret of await findSecrets(content, name)) {
      const span = lines.slice(secret.line - 1, secret.endLine);
      const first = span.find((line) => line.isAdded);
      if (!first) continue;
      findings.set(`${first.file}:${first.line}:${secret.kind}`, {
        file: first.file,
        line: first.line,
        end_line: span.findLast((line) => line.file === first.file)?.line,
        severity: "critical",
        confidence: 90,
        title: `A secret is added: ${secret.kind}`,
        body: `This line holds what secretlint recognises as ${secret.kind}: [masked]. Anyone who can read the repository or its history can use it.`,
        fix: "Revoke it, since deleting the line leaves it in the history. Read the new one from the environment or a secret store.",
        lens: "secrets",
      });
    }
  }
  return [...findings.values()];
}

/** Files are scanned together, except those for which a rule goes by the name or needs the whole text. */
function scannedAs(lines: ShownLine[]): string {
  const file = lines[0]?.file ?? "";
  if (file.endsWith(".json") && lines.some(({ text }) => text.includes('"private_key_id"'))) return file;
  return [".npmrc", "package.json", "package-lock.json"].find((name) => name === basename(file)) ?? "text.txt";
}

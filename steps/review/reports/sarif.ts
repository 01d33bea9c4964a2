import type { Log, ReportingDescriptor, Result } from "sarif";
import { printable } from "../../../engine/text.ts";
import type { Finding } from "../findings/finding.ts";
import { distinct } from "../lists.ts";
import type { Review } from "../result.ts";
import { caveats } from "./summary.ts";

const LEVELS = { critical: "error", major: "error", minor: "warning" } as const;

/** SARIF 2.1.0 with what GitHub requires, which includes a place for every result: `fallbackFile` if it has none. */
export function sarifReport(review: Review, fallbackFile = "."): string {
  const notes = distinct([review.doubt ?? [], caveats(review)].flat());
  const log: Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "flow review", rules: distinct(review.findings.map(ruleIdOf)).map(ruleOf) } },
        invocations: [
          {
            executionSuccessful: review.doubt === null,
            toolExecutionNotifications: notes.map((note) => ({ level: "warning", message: { text: plain(note) } })),
          },
        ],
        results: review.findings.map((finding) => resultOf(finding, fallbackFile)),
      },
    ],
  };
  // The same JSON, but not a command to the Actions runner if it is printed to a log.
  return `${JSON.stringify(log, null, 2).replaceAll("##[", "##\\u005b")}\n`;
}

/** Never from a model's wording, which would open a new alert in every round. */
function ruleIdOf({ lenses }: Finding): string {
  return lenses.toSorted()[0]?.slice(0, 200) || "review";
}

function ruleOf(id: string): ReportingDescriptor {
  return {
    id,
    shortDescription: { text: `Review finding: ${id}` },
    fullDescription: { text: `A problem that flow's review found under the lens or rule "${id}".` },
    help: {
      text: "Each alert gives its own evidence and fix. If it is wrong: flow run dismiss --finding ID --reason TEXT",
    },
  };
}

function resultOf(finding: Finding, fallbackFile: string): Result {
  const { id, file, line, end_line, severity, confidence, title, body, fix, sources, verdict, state } = finding;
  const segments = (file || fallbackFile).split("/").filter(Boolean);
  const uri = segments.map((segment) => encodeURIComponent(Buffer.from(segment).toString())).join("/");
  return {
    ruleId: ruleIdOf(finding),
    level: LEVELS[severity],
    message: { text: plain([title, body, fix && `Fix: ${fix}`, `Finding ${id}`].filter(Boolean).join("\n\n")) },
    locations: [
      { physicalLocation: { artifactLocation: { uri }, region: { startLine: line || 1, endLine: end_line || 1 } } },
    ],
    partialFingerprints: { primaryLocationLineHash: id },
    properties: { id, severity, confidence, sources, verdict, state },
  };
}

/** In a SARIF message, `[text](target)` is a link. */
function plain(text: string): string {
  return printable(text).replace(/[\\[\]]/g, "\\$&");
}

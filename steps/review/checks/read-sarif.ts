import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { ArtifactLocation, Log, ReportingDescriptor, Result, Run } from "sarif";
import { oneLine } from "../../../engine/text.ts";
import type { Raised } from "../findings/answers.ts";
import type { Severity } from "../findings/finding.ts";

const TOOL_CONFIDENCE = 90;

/** The problems in a SARIF log, with paths relative to `dir`. Null if the text is no such log, or says that the tool broke. */
export function readSarif(text: string, dir: string): Raised[] | null {
  const runs = parseLog(text)?.runs;
  if (!Array.isArray(runs)) return null;
  const broke = (run: Run) =>
    run.invocations?.some((call) => call.executionSuccessful === false) && !run.results?.length;
  if (runs.some(broke)) return null;
  return runs.flatMap((run) => (run.results ?? []).filter(isProblem).map((result) => toRaised(result, run, dir)));
}

/** Package managers print a banner above a script's own output. */
function parseLog(text: string): Partial<Log> | null {
  try {
    return JSON.parse(text.slice(Math.max(0, text.search(/^\s*\{/m)), text.lastIndexOf("}") + 1).trim());
  } catch {
    return null;
  }
}

function isProblem({ kind = "fail", suppressions = [], baselineState }: Result): boolean {
  const isSuppressed = suppressions.some(({ status = "accepted" }) => status === "accepted");
  return ["fail", "open", "review"].includes(kind) && !isSuppressed && baselineState !== "absent";
}

function toRaised(result: Result, run: Run, dir: string): Raised {
  const rules = run.tool?.driver?.rules ?? [];
  const rule = rules.find(({ id }) => id === result.ruleId) ?? rules[result.ruleIndex ?? -1];
  const { artifactLocation, region } = result.locations?.[0]?.physicalLocation ?? {};
  const message = messageOf(result, rule);
  const title = oneLine(message.split("\n")[0] ?? "", 120);
  return {
    file: pathOf(artifactLocation ?? {}, run, dir),
    line: Math.max(0, region?.startLine ?? 0),
    end_line: Math.max(0, region?.endLine ?? 0),
    severity: severityOf(result, rule),
    confidence: TOOL_CONFIDENCE,
    title,
    body: [message !== title && message, rule?.helpUri].filter(Boolean).join("\n\n"),
    fix: result.fixes?.[0]?.description?.text,
    lens: result.ruleId ?? rule?.id,
  };
}

function messageOf({ message, ruleId }: Result, rule?: ReportingDescriptor): string {
  const template = message?.text ?? rule?.messageStrings?.[message?.id ?? ""]?.text ?? ruleId ?? "No message";
  return template.replace(/\{(\d+)\}/g, (written, at) => message?.arguments?.[at] ?? written).trim();
}

function severityOf({ level, properties }: Result, rule?: ReportingDescriptor): Severity {
  const score = Number(properties?.["security-severity"] ?? rule?.properties?.["security-severity"]);
  if (score >= 9) return "critical";
  return score >= 7 || (level ?? rule?.defaultConfiguration?.level) === "error" ? "major" : "minor";
}

function pathOf(location: ArtifactLocation, run: Run, dir: string): string {
  const { uri, uriBaseId = "" } = location.uri ? location : (run.artifacts?.[location.index ?? -1]?.location ?? {});
  if (!uri) return "";
  const root = realpathSync(dir);
  try {
    const base = new URL(run.originalUriBaseIds?.[uriBaseId]?.uri ?? ".", pathToFileURL(`${root}/`));
    // Several tools write a plain path here, in which these two are ordinary characters.
    return relative(root, fileURLToPath(new URL(uri.replace(/[#?]/g, encodeURIComponent), base)));
  } catch {
    return uri;
  }
}

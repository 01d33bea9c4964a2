import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { isSeq, parseDocument } from "yaml";
import { invalidInput } from "../../engine/errors.ts";
import { withLock } from "../../engine/lock.ts";
import { defineStep } from "../../engine/step-type.ts";
import { closed, text } from "../../tools/schema.ts";
import { groupBy } from "./lists.ts";
import { DISMISSED_FILE, DISMISSED_VERSION, type Dismissal, readDismissals } from "./rounds/dismissals.ts";
import type { Known } from "./rounds/known.ts";
import { lastFinished, roundFiles } from "./rounds/store.ts";

const NEW_FILE = `# Findings that reviews leave out. Delete an entry to have it reported again.\nversion: ${DISMISSED_VERSION}\n`;

export default defineStep({
  name: "review.dismiss",
  description: "Records in .flow/dismissed.yaml that a finding is not to be reported again.",
  input: closed({
    finding: text("Its id, or the start of it."),
    reason: text("Why. Later reviewers are told."),
  }),
  output: closed({
    id: text("The finding's."),
    title: text("Its title."),
    file: text("The file that records it."),
  }),

  async run(input, context) {
    const reason = input.reason.trim();
    if (!reason) throw invalidInput("Give a --reason: whoever reads the file later will want to know.");
    const { id, title, file, line, anchor, kind } = await findKnown(input.finding.trim(), context.stateDir);
    const path = join(context.projectDir, ".flow", DISMISSED_FILE);
    const dismissal: Dismissal = { id, reason, title, file, line, anchor, ...(kind === "question" && { kind }) };
    await withLock(join(context.stateDir, "dismissed.lock"), context.signal, () => record(path, dismissal));
    return { id, title, file: path };
  },
});

async function findKnown(id: string, stateDir: string): Promise<Known> {
  const matches = new Map<string, Known>();
  for (const files of groupBy(await roundFiles(stateDir), dirname).values()) {
    for (const known of (await lastFinished(files))?.finished?.known ?? []) {
      if (id && known.id.startsWith(id)) matches.set(known.id, known);
    }
  }
  const [match, ...others] = matches.values();
  if (others.length > 0) throw invalidInput(`"${id}" starts more than one id: ${[...matches.keys()].join(", ")}.`);
  if (match) return match;
  throw invalidInput(
    `No review of this project on this machine has a finding "${id}". Reports give each finding's id. ` +
      `For one from elsewhere, such as CI, add its id and a reason under "dismissed" in .flow/${DISMISSED_FILE}.`,
  );
}

/** People edit this file, so their comments and order are kept. */
async function record(path: string, dismissal: Dismissal): Promise<void> {
  const exists = existsSync(path);
  const at = (await readDismissals(exists ? path : null)).findIndex(({ id }) => id === dismissal.id);
  const document = parseDocument(exists ? await readFile(path, "utf8") : NEW_FILE);
  if (!isSeq(document.get("dismissed"))) document.set("dismissed", document.createNode([]));
  if (at >= 0) document.setIn(["dismissed", at, "reason"], dismissal.reason);
  else document.addIn(["dismissed"], document.createNode(dismissal));
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, document.toString());
}

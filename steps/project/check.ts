import { defineStep, type StepContext } from "../../engine/step-type.ts";
import { changesOf } from "../../tools/git/changes.ts";
import { openRepository } from "../../tools/git/repository.ts";
import { commitOf } from "../../tools/git/revisions.ts";
import { listing } from "../../tools/listing.ts";
import { checksOf } from "../../tools/project/commands.ts";
import { closed, optionalText, text, texts } from "../../tools/schema.ts";
import { workerAt } from "../../tools/workers/store.ts";
import { runCommand } from "./run-command.ts";

export default defineStep({
  name: "project.check",
  description: "Runs the config's project.lint, project.check and project.test, and fails with the first that does.",
  timeout: "30m",
  input: closed({ commit: text("Fail unless the working tree is exactly this commit, before and after.") }, ["commit"]),
  output: closed({
    passed: texts("The names of the checks that passed."),
    output: optionalText("The end of what the failing one printed."),
  }),

  async run({ commit }, context) {
    const configured = checksOf(context.config.project);
    // A config that was never committed is missing from a worker's own tree.
    const checks = configured.length > 0 ? configured : (workerAt(context.cwd)?.checks ?? []);
    if (checks.length === 0) context.warn('Nothing was checked: the config has no project.test. Run "flow init".');

    if (commit) await requireCommit(commit, context);
    const passed: string[] = [];
    for (const { name, command } of checks) {
      // Some test runners watch for changes and never end, unless they think that they are in CI.
      const { exit_code, output } = await runCommand(command, context, { CI: context.env.CI ?? "true" });
      if (exit_code !== 0) {
        const message = `The ${name} check failed: "${command}" exited with code ${exit_code}.`;
        context.fail({ code: "check_failed", message, fields: { passed, output } });
      }
      passed.push(name);
    }
    if (commit && checks.length > 0) await requireCommit(commit, context);
    return { passed, output: null };
  },
});

async function requireCommit(commit: string, context: StepContext): Promise<void> {
  const { git } = openRepository(context);
  const [head, wanted, { edited }] = await Promise.all([commitOf(git, "HEAD"), commitOf(git, commit), changesOf(git)]);
  if (head === wanted && edited.length === 0) return;
  const cause = head === wanted ? `${listing(edited)} changed` : "HEAD moved";
  context.fail({ code: "moved", message: `The checks do not vouch for ${commit.slice(0, 7)}: ${cause} meanwhile.` });
}

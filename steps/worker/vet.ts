import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { findBackend } from "../../tools/agents/find-backend.ts";
import { installedBackends } from "../../tools/agents/installed.ts";
import { parseModel } from "../../tools/agents/model.ts";
import { checkNewBranch, resolveCommit, tipOf } from "../../tools/git/branches.ts";
import { openRepository } from "../../tools/git/repository.ts";
import { currentBranch } from "../../tools/git/revisions.ts";
import { checksOf, commandOf } from "../../tools/project/commands.ts";
import { closed, flag, text, withDefault } from "../../tools/schema.ts";
import { RUNNERS } from "../../tools/terminals/agents/runner.ts";
import { readWorker } from "../../tools/workers/store.ts";
import { branchInput } from "./fields.ts";

export default defineStep({
  name: "worker.vet",
  description: "Checks that a worker can be spawned: its branch is new, its base is a branch, its agent is installed.",
  effects: false,
  input: closed(
    {
      branch: branchInput,
      base: text("The local branch to start from. By default, the current one."),
      model: withDefault(text("backend[/model][:effort]"), "claude"),
      headless: withDefault(flag("The agent needs no terminal."), false),
    },
    ["base", "model", "headless"],
  ),
  output: closed({ base: text("That branch.") }),

  async run({ branch, model, headless, ...input }, context) {
    const { git, commonDir } = openRepository(context);
    if (readWorker(commonDir, branch))
      throw invalidInput(`The worker "${branch}" already exists. Choose another name.`);
    await checkNewBranch(git, branch);

    const base = input.base ?? (await currentBranch(git));
    const why = "A worker is harvested into the local branch that it starts from";
    if (!base) throw invalidInput(`No branch is checked out. ${why}, so switch to one or give a base.`);
    await resolveCommit(git, base);
    if (!(await tipOf(git, base))) throw invalidInput(`"${base}" is not a local branch. ${why}, so make one from it.`);

    // A fault in these would otherwise show only once the worktree is there.
    commandOf(context.config.project, "install");
    checksOf(context.config.project);

    const { backend } = parseModel(model);
    findBackend(backend, context.config.backends);
    if (!headless && !RUNNERS.some((runner) => runner === backend)) {
      throw invalidInput(`Only ${RUNNERS.join(" and ")} can work in a terminal. Spawn ${backend} with --headless.`);
    }
    if (!installedBackends(context.env, context.config.backends).includes(backend)) {
      context.error({
        code: "not_installed",
        message: `${backend} is not installed. "flow doctor" tells how to get it.`,
        permanent: true,
      });
    }
    return { base };
  },
});

import { invalidInput } from "../../engine/errors.ts";
import { readRun } from "../../engine/record/store.ts";
import { compileSchema, describeFaults } from "../../engine/schema/validate.ts";
import { detach } from "../../library/detach.ts";
import type { Project } from "../../library/project.ts";
import { findRun, latestRun, needsCleanUp, stopOwner } from "../../library/runs.ts";
import { closed, text } from "../../tools/schema.ts";
import type { Follow } from "./follow.ts";
import { toReply } from "./reply.ts";
import type { Tool } from "./tool.ts";

const THIS_RUN = closed({ run: text("The run's id.") });
const ANY_RUN = closed({ run: text("The run's id. By default, this project's latest run.") }, ["run"]);

/** There is none that answers an approval: those belong to people. */
export function runTools(project: Project): Tool[] {
  const tool = (
    name: string,
    description: string,
    work: (dir: string, follow: Follow) => ReturnType<Tool["call"]>,
  ): Tool => {
    const readOnlyHint = name !== "flow_cancel";
    const inputSchema = readOnlyHint ? ANY_RUN : THIS_RUN;
    return {
      name,
      describe: async () => ({ description, inputSchema, annotations: { readOnlyHint } }),
      async call(values, follow) {
        const faults = (await compileSchema(inputSchema))(values);
        if (faults.length > 0) throw invalidInput(describeFaults(faults, "arguments"));
        return work(values.run === undefined ? latestRun(project) : findRun(project, values.run as string), follow);
      },
    };
  };

  return [
    tool(
      "flow_wait",
      'Wait for a run and return its result. If the status is still "running", call this again.',
      async (dir, follow) => toReply(await follow(dir)),
    ),
    tool("flow_show", "Return a run's result as it stands now, without waiting.", async (dir) => ({
      ...toReply(readRun(dir).result),
      isError: false,
    })),
    tool("flow_cancel", "Stop a run, and run its clean-up. One that has ended stays as it is.", async (dir, follow) => {
      if (needsCleanUp(await stopOwner(dir))) await detach({ type: "resume", dir, purpose: "cancel" });
      return { ...toReply(await follow(dir)), isError: false };
    }),
  ];
}

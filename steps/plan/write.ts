import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { Document, isCollection, isMap, type YAMLSeq } from "yaml";
import { defineStep } from "../../engine/step-type.ts";
import { changeRepository } from "../../tools/git/repository.ts";
import { closed, optionalText, text } from "../../tools/schema.ts";
import { planFile } from "./file.ts";
import { PLAN_VERSION, toTask, writtenTasks } from "./task.ts";

const HEADING = ` Edit this freely. flow changes only each task's status and branch, and keeps your comments.
 A task starts once those in its depends_on are merged. Its status is queued, working, finished or merged.`;

export default defineStep({
  name: "plan.write",
  description: "Writes a new .flow/plan.yaml. The run keeps a copy of the one that it replaces.",
  input: closed({ goal: text("What the tasks add up to."), tasks: writtenTasks }),
  output: closed({ file: text("The plan's path."), replaced: optionalText("The copy of the earlier plan.") }),

  run: ({ goal, tasks }, context) =>
    changeRepository(context, async () => {
      const file = planFile(context);
      const copy = join(context.dir, "replaced.yaml");
      if (existsSync(file) && !existsSync(copy)) copyFileSync(file, copy);

      const entries = tasks.map(toTask).map(({ id, title, status, kind, depends_on, files, description }) => {
        return { id, title, status, kind: kind ?? undefined, depends_on, files, description };
      });
      const document = new Document({ version: PLAN_VERSION, goal, tasks: entries });
      document.commentBefore = HEADING;
      for (const [index, task] of (document.get("tasks") as YAMLSeq).items.entries()) {
        if (!isMap(task)) continue;
        task.spaceBefore = index > 0;
        const dependencies = task.get("depends_on");
        if (isCollection(dependencies)) dependencies.flow = true;
      }
      mkdirSync(dirname(file), { recursive: true });
      await writeFileAtomic(file, document.toString({ lineWidth: 110, flowCollectionPadding: false }));
      return { file, replaced: existsSync(copy) ? copy : null };
    }),
});

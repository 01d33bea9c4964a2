import { invalidInput } from "../../engine/errors.ts";
import { defineStep } from "../../engine/step-type.ts";
import { suggest } from "../../engine/text.ts";
import { closed, flag, listOf, optionalText, text, texts, withDefault } from "../../tools/schema.ts";
import { guessKind } from "./guess-kind.ts";

const team = closed(
  {
    roles: { ...texts("Names from `roles`. The first leads."), minItems: 1 },
    layout: text("The layout of its terminal."),
    testing: text("What tests this kind of work needs."),
  },
  ["testing"],
);

export default defineStep({
  name: "worker.team",
  description: "Picks a task's team from a table, guessing the task's kind from its words and files if need be.",
  effects: false,
  input: closed(
    {
      teams: { type: "object", additionalProperties: team, description: "By kind of task." },
      roles: { type: "object", additionalProperties: { type: "string" }, description: "Each role's instructions." },
      task: text("What is to be done."),
      plan_tasks: listOf("Tasks from plan.select, whose kinds and files count.", {
        type: "object",
        properties: { kind: optionalText("Its kind."), files: texts("Its files.") },
      }),
      kind: text("A key of `teams`. By default the plan's, or else a guess."),
      solo: withDefault(flag("Only the first role."), false),
      everyone: withDefault(flag("Every role."), false),
    },
    ["plan_tasks", "kind", "solo", "everyone"],
  ),
  output: closed({
    kind: text("The kind that counted."),
    names: texts("The team's roles."),
    roles: listOf("Those, with their instructions.", closed({ name: text("The role."), instructions: text("Its.") })),
    layout: text("From the table."),
    testing: optionalText("From the table."),
  }),

  run({ teams, roles, task, plan_tasks = [], solo, everyone, ...input }) {
    if (solo && everyone) throw invalidInput("A worker cannot be both solo and a whole team. Leave one out.");
    const files = plan_tasks.flatMap((each) => each.files ?? []);
    const kind = input.kind ?? plan_tasks.find((each) => each.kind)?.kind ?? guessKind(task, files);
    const chosen = Object.hasOwn(teams, kind) ? teams[kind] : undefined;
    if (!chosen) throw invalidInput(`There is no team for the kind "${kind}". ${suggest(kind, Object.keys(teams))}`);

    const names = everyone ? Object.keys(roles) : chosen.roles.slice(0, solo ? 1 : undefined);
    const instructed = names.map((name) => {
      const instructions = Object.hasOwn(roles, name) ? roles[name] : undefined;
      if (instructions !== undefined) return { name, instructions: instructions.trim() };
      throw invalidInput(
        `The ${kind} team has a role "${name}" with no instructions. ${suggest(name, Object.keys(roles))}`,
      );
    });
    return { kind, names, roles: instructed, layout: chosen.layout, testing: chosen.testing?.trim() ?? null };
  },
});

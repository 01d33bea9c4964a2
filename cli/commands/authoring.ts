import type { Command } from "commander";
import { configFromFlag, jsonFlag } from "../flags.ts";
import { declare } from "./declare.ts";

export function addAuthoringCommands(program: Command): void {
  program.commandsGroup("Writing workflows:");
  declare(program, "check [workflows...]", "find mistakes without running anything", [
    jsonFlag(),
    configFromFlag(),
  ]).action(async (workflows, flags) => (await import("./check.ts")).check(workflows, flags));
}

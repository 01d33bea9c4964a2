import type { Command, Option } from "commander";

/** Adds a command. Its action should import its code, so that each call of flow loads only the one it needs. */
export function declare(program: Command, usage: string, description: string, flags: Option[] = []): Command {
  const command = program.command(usage).description(description);
  for (const flag of flags) command.addOption(flag);
  return command;
}

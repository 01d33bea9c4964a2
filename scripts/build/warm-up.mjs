// Runs flow with these arguments, and adds all that V8 compiled on the way to dist/command.cache.
import { writeFileSync } from "node:fs";
import { script } from "../../dist/flow.cjs";

process.on("exit", () =>
  writeFileSync(new URL("../../dist/command.cache", import.meta.url), script.createCachedData()),
);

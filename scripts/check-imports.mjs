// Holds the architecture: imports point one way, and step families share code only through tools/.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const LEVELS = ["engine", "tools", "steps", "library", "index.ts", "hub", "cli"];
const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*"(\.[^"]+)"/g;

const level = (file) => LEVELS.indexOf(file.split("/")[0]);
const family = (file) => file.match(/^steps\/([^/]+)\//)?.[1];

function fault(file, target) {
  if (level(target) > level(file)) return `imports point one way: ${LEVELS.toReversed().join(" → ")}`;
  if (family(file) && family(target) && family(file) !== family(target)) return "move what they share to tools/";
}

const sources = readdirSync(".")
  .filter((entry) => LEVELS.includes(entry))
  .flatMap((entry) =>
    entry.endsWith(".ts") ? [entry] : readdirSync(entry, { recursive: true }).map((file) => join(entry, file)),
  )
  .filter((file) => /\.tsx?$/.test(file));

for (const file of sources) {
  for (const [, specifier] of readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT)) {
    const target = join(dirname(file), specifier);
    const advice = fault(file, target);
    if (!advice) continue;
    console.error(`${file} imports ${target}: ${advice}`);
    process.exitCode = 1;
  }
}

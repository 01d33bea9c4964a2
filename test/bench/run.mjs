// npm run bench [-- NAME [ARGUMENT…]]: runs every benchmark in this folder, or the one named.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";

const [only, ...args] = process.argv.slice(2);
const all = readdirSync(import.meta.dirname).flatMap((file) => /^(?!run\.|measure\.)(.*)\.mjs$/.exec(file)?.[1] ?? []);

console.log(`Node ${process.version} on ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of only ? [only] : all) {
  console.log(`\n# ${name}`);
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, `${name}.mjs`), ...args], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}

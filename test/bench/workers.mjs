// `status` with 30 workers against 3. Each has a commit, in a repository of 1,000 files.
import { join } from "node:path";
import { alternate, FLOW, folder, reportRatio, time, write } from "./measure.mjs";

write({
  ".gitconfig": "[user]\nname = bench\nemail = bench@example.com\n",
  ".config/flow/config.yaml": "backends: {quick: {command: [sh, -c, 'pwd > mine.txt; echo Done.']}}",
});

/** Returns what times `status` in a new repository with this many workers. */
function statusWith(count) {
  const name = `with-${count}`;
  const options = { cwd: join(folder, name) };
  const numbers = (length) => Array.from({ length }, (_, index) => index);
  write(Object.fromEntries(numbers(1000).map((file) => [`${name}/src/${file % 30}/${file}.txt`, `${file}\n`])));
  write({
    [`${name}/.flow/plan.yaml`]: JSON.stringify({ tasks: numbers(count).map((id) => ({ id, title: "Work" })) }),
  });
  for (const command of ["init -q", "add src", "commit -qm Start"]) time(["git", ...command.split(" ")], options);
  time([...FLOW, "run", "spawn-ready", "--headless", "--model", "quick"], options);
  return () => time([...FLOW, "run", "status"], options);
}

const { many, few } = alternate(9, { many: statusWith(30), few: statusWith(3) });
reportRatio("status, 30 workers / 3 workers", many, few, 5);

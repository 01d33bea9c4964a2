import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The libraries are inside the bundle, so their licences must travel with it. `inputs` are the files bundled. */
export function writeLicenses(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((each) => /^licen[sc]e/i.test(each));
    return `## ${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : ""}\n`;
  });
  writeFileSync("dist/LICENSES.md", `# Bundled libraries\n\n${notices.join("\n")}`);
}

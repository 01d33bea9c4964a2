import type { Git } from "./git.ts";

/** Each path's value of an attribute, going by the index: `set`, `unset`, `unspecified` or the value itself. */
export async function attributeOf(git: Git, attribute: string, paths: string[]): Promise<Map<string, string>> {
  const stdin = paths.map((path) => `${path}\0`).join("");
  const records = await git.records(["check-attr", "-z", "--stdin", "--cached", attribute], { stdin });
  const values = new Map<string, string>();
  for (let at = 0; at < records.length; at += 3) values.set(records[at] ?? "", records[at + 2] ?? "");
  return values;
}

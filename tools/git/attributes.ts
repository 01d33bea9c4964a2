import type { Git } from "./git.ts";

/** Each path's value of an attribute: `set`, `unset`, `unspecified` or the value itself. */
export async function attributeOf(
  git: Git,
  attribute: string,
  paths: string[],
  from: "index" | "working tree",
): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  if (paths.length === 0) return values;
  const args = ["check-attr", "-z", "--stdin", ...(from === "index" ? ["--cached"] : []), attribute];
  const records = await git.records(args, { stdin: paths.map((path) => `${path}\0`).join("") });
  for (let at = 0; at < records.length; at += 3) values.set(records[at] ?? "", records[at + 2] ?? "");
  return values;
}

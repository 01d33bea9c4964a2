import type { Git } from "./git.ts";

/** The commit that a revision names, or null. */
export function commitOf(git: Git, revision: string): Promise<string | null> {
  return git.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
}

/** As `commitOf`, but null for a commit that lacks some of its objects, as one from a killed fetch does. */
export async function wholeCommitOf(git: Git, revision: string): Promise<string | null> {
  const commit = await commitOf(git, revision);
  const walk = ["rev-list", "--objects", "--quiet", "--missing=allow-promisor"];
  return commit && (await git.ask([...walk, commit, "--not", "--all"])) !== null ? commit : null;
}

/** The checked-out branch, or null when HEAD is detached. */
export async function currentBranch(git: Git): Promise<string | null> {
  return (await git.ask(["branch", "--show-current"])) || null;
}

export async function hasRef(git: Git, fullName: string): Promise<boolean> {
  return (await git.ask(["show-ref", "--verify", "--quiet", fullName])) !== null;
}

/** Read from the commit itself, because a shallow clone presents its oldest commits as roots. */
export async function firstParent(git: Git, commit: string): Promise<string | null> {
  const [header = ""] = (await git.run(["cat-file", "commit", commit])).split("\n\n");
  return /^parent (\w+)$/m.exec(header)?.[1] ?? null;
}

export function emptyTree(git: Git): Promise<string> {
  return git.run(["hash-object", "-t", "tree", "/dev/null"]);
}

export async function isShallow(git: Git): Promise<boolean> {
  return (await git.run(["rev-parse", "--is-shallow-repository"])) === "true";
}

/** The remotes' names, `origin` first. */
export async function remotes(git: Git): Promise<string[]> {
  const names = (await git.run(["remote"])).split("\n").filter(Boolean);
  return names.sort((a, b) => Number(b === "origin") - Number(a === "origin"));
}

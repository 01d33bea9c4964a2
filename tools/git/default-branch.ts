import type { Git } from "./git.ts";
import { remotes } from "./revisions.ts";

const USUAL_NAMES = ["main", "master", "trunk"];
const REMOTE_PATIENCE = 10_000;

/** The name of the repository's default branch, or null where nothing settles it. */
export async function defaultBranch(git: Git): Promise<string | null> {
  const [remote] = await remotes(git);
  return (remote && (await remoteHead(git, remote))) || (await bareHead(git)) || (await onlyCandidate(git));
}

async function remoteHead(git: Git, remote: string): Promise<string | undefined> {
  const prefix = `refs/remotes/${remote}/`;
  const recorded = await git.ask(["symbolic-ref", "--quiet", `${prefix}HEAD`]);
  // A single-branch clone may record the branch that was cloned, and a renamed default leaves the record dangling.
  const tracksAll = (await git.ask(["config", "--get-all", `remote.${remote}.fetch`]))?.includes("*");
  if (recorded && tracksAll && (await git.ask(["rev-parse", "--verify", "--quiet", recorded]))) {
    return recorded.slice(prefix.length);
  }

  const signal = AbortSignal.timeout(REMOTE_PATIENCE);
  const answer = await git.ask(["ls-remote", "--symref", remote, "HEAD"], { signal }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  return /^ref: refs\/heads\/(\S+)/.exec(answer ?? "")?.[1] ?? recorded?.slice(prefix.length);
}

/** In a worktree of a bare repository, the bare repository's own HEAD. */
async function bareHead(git: Git): Promise<string | null> {
  const common = `--git-dir=${await git.run(["rev-parse", "--git-common-dir"])}`;
  const isBare = (await git.ask([common, "config", "--bool", "core.bare"])) === "true";
  return isBare ? git.ask([common, "symbolic-ref", "--quiet", "--short", "HEAD"]) : null;
}

/** With nobody to ask: the only branch, the configured name for new repositories, or the only usual name in use. */
async function onlyCandidate(git: Git): Promise<string | null> {
  const refs = await git.run(["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"]);
  const names = new Set(refs.split("\n").map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "")));
  const configured = await git.ask(["config", "init.defaultBranch"]);
  if (configured && names.has(configured)) return configured;
  const candidates = names.size === 1 ? [...names] : USUAL_NAMES.filter((name) => names.has(name));
  return (candidates.length === 1 && candidates[0]) || null;
}

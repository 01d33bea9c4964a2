import { readFile } from "node:fs/promises";
import { invalidInput } from "../../engine/errors.ts";
import { type GitHub, GitHubError, type Repository } from "./gh.ts";

/** Where a pull request or an issue is. */
export interface Address {
  kind: "pull" | "issues";
  repository: Repository;
  number: number;
}

export interface Comment {
  user: { login: string } | null;
  body: string | null;
}

export interface Issue extends Comment {
  number: number;
  title: string;
  state: string;
  html_url: string;
}

export interface PullRequest extends Issue {
  head: { sha: string };
  base: { sha: string; ref: string; repo: { full_name: string; clone_url: string } };
}

export function parseAddress(url: string): Address | null {
  const match = /^https?:\/\/(?:www\.)?([\w.-]+)\/([\w.-]+\/[\w.-]+)\/(pull|issues)\/(\d+)(?:[/?#].*)?$/.exec(url);
  if (!match) return null;
  const [, host = "", name = "", kind, number] = match;
  return { kind: kind === "pull" ? "pull" : "issues", repository: { host, name }, number: Number(number) };
}

export function readPullRequest(github: GitHub, number: number): Promise<PullRequest> {
  return github.request<PullRequest>(`pulls/${number}`).catch(explainMissing(`pull request #${number}`));
}

export async function readIssue(github: GitHub, number: number): Promise<Issue & { thread: Comment[] }> {
  const issue = await github.request<Issue>(`issues/${number}`).catch(explainMissing(`issue #${number}`));
  return { ...issue, thread: await github.list<Comment>(`issues/${number}/comments`) };
}

/** The number of the pull request that this GitHub Actions job is about, else of the current branch's. */
export async function currentPullRequest(github: GitHub, env: Record<string, string>): Promise<number> {
  const event = env.GITHUB_EVENT_PATH ? JSON.parse(await readFile(env.GITHUB_EVENT_PATH, "utf8")) : {};
  const ofJob =
    event.pull_request?.number ??
    (event.issue?.pull_request && event.issue.number) ??
    /^refs\/pull\/(\d+)\//.exec(env.GITHUB_REF ?? "")?.[1];
  if (ofJob) return Number(ofJob);

  try {
    return (await github.run<{ number: number }>(["pr", "view", "--json", "number"])).number;
  } catch (error) {
    if (!(error instanceof GitHubError && error.code === "github_failed")) throw error;
    throw invalidInput(`Found no pull request for this branch. Open one, or give its number. ${error.message}`);
  }
}

function explainMissing(what: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof GitHubError && error.status === 404)) throw error;
    throw invalidInput(`GitHub has no ${what} that gh's account can see. Check the number, and "gh auth status".`);
  };
}

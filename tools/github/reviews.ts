import { type GitHub, GitHubError } from "./gh.ts";
import type { Comment } from "./threads.ts";

/** GitHub refuses a body of over 65,536 characters. */
export const BODY_LIMIT = 60_000;

export interface InlineComment {
  path: string;
  body: string;
  /** The last line of a range, which must lie within one hunk. */
  line: number;
  side: "RIGHT";
  start_line?: number;
  start_side?: "RIGHT";
}

export interface Review {
  commit_id: string;
  body: string;
  comments: InlineComment[];
}

/** Returns the review's address. GitHub takes it whole or not at all. */
export async function postReview(github: GitHub, number: number, review: Review): Promise<string> {
  const posted = await github.request<{ html_url: string }>(`pulls/${number}/reviews`, { ...review, event: "COMMENT" });
  return posted.html_url;
}

/** A pull request's inline comments, then its reviews, oldest first. */
export async function readReviews(github: GitHub, number: number): Promise<Comment[]> {
  const comments = await github.list<Comment>(`pulls/${number}/comments`);
  return [...comments, ...(await github.list<Comment>(`pulls/${number}/reviews`))];
}

/** What the posting account has written among those. */
export async function ownReviewTexts(github: GitHub, number: number, env: Record<string, string>): Promise<string[]> {
  const all = await readReviews(github, number);
  const login = all.length > 0 && (await ownLogin(github, env));
  return all.filter(({ user }) => user?.login === login).map(({ body }) => body ?? "");
}

async function ownLogin(github: GitHub, env: Record<string, string>): Promise<string> {
  try {
    return (await github.api<{ login: string }>("user")).login;
  } catch (error) {
    if (!(error instanceof GitHubError && error.code === "github_failed" && error.status === 403)) throw error;
  }
  // An app's token, as in GitHub Actions, is no user, and only GraphQL tells whose it is.
  try {
    const query = "query { viewer { login } }";
    const { login } = (await github.api<{ data: { viewer: { login: string } } }>("graphql", { query })).data.viewer;
    return login.endsWith("[bot]") ? login : `${login}[bot]`;
  } catch (error) {
    if (env.GITHUB_ACTIONS && error instanceof GitHubError) return "github-actions[bot]";
    throw error;
  }
}

import { FlowError } from "../../../engine/errors.ts";
import { lastLines } from "../../../engine/text.ts";
import { fetchTips } from "../../../tools/git/fetch.ts";
import type { Git } from "../../../tools/git/git.ts";
import { commitOf, remotes, wholeCommitOf } from "../../../tools/git/revisions.ts";
import { GitHub, type Repository } from "../../../tools/github/gh.ts";
import {
  type Comment,
  currentPullRequest,
  type PullRequest,
  readIssue,
  readPullRequest,
} from "../../../tools/github/threads.ts";
import { asAddedFile, type Resolved } from "./change.ts";
import { mergeBase, requireCommit } from "./commits.ts";
import type { GitRequest, Request } from "./resolve.ts";
import { between } from "./revision.ts";

/** A CI checkout that keeps no token can still fetch with gh's. */
const WITH_GH_LOGIN = { config: { "credential.helper": "!gh auth git-credential" } };

/** GitHub says which commits; the diff comes from git, which has no limit on its size. */
export async function resolvePullRequest(
  request: GitRequest,
  given: number | null,
  repository = repositoryOfJob(request),
): Promise<Resolved> {
  const { context } = request;
  const git = request.git.with(WITH_GH_LOGIN);
  const github = new GitHub(context.exec, repository);
  const number = given ?? (await currentPullRequest(github, context.env));
  const pull = await readPullRequest(github, number);

  const remote = await fetchCommits(git, pull);
  const head = pull.head.sha;
  // A job's own checkout is often the merge commit, which differs by design.
  if (given === null && !context.env.GITHUB_ACTIONS && (await commitOf(git, "HEAD")) !== head) {
    context.warn(
      `Pull request #${number} ends at ${head.slice(0, 7)}, which is not your HEAD. That is what is reviewed.`,
    );
  }
  const baseTip = request.base ? await requireCommit(git, request.base) : pull.base.sha;
  const base = await mergeBase(git, head, [baseTip], remote.name);

  const subject = { kind: "pull_request", name: `pull request #${number}`, base, head, url: pull.html_url } as const;
  const name = pull.base.repo.full_name;
  const resolved = await between(
    request,
    subject,
    remote.isOwn || !repository?.host ? `pr-${number}` : `${name}#${number}`,
  );
  return {
    ...resolved,
    description: `${pull.title}\n\n${pull.body ?? ""}`,
    pullRequest: { kind: "pull", number, repository: { host: repository?.host ?? null, name } },
  };
}

export async function resolveIssue(
  request: Request,
  number: number,
  repository = repositoryOfJob(request),
): Promise<Resolved> {
  const { context, git } = request;
  const issue = await readIssue(new GitHub(context.exec, repository), number);
  const said = ({ user, body }: Comment) => `## ${user?.login ?? "A deleted account"} wrote\n\n${body ?? ""}`;
  const thread = [`# ${issue.title} (${issue.state})`, ...[issue, ...issue.thread].map(said)].join("\n\n");
  return {
    subject: { kind: "issue", name: `issue #${number}`, base: null, head: null, url: issue.html_url },
    task: `issue-${number}`,
    root: git?.dir ?? context.cwd,
    tree: null,
    files: asAddedFile(`issue-${number}`, thread),
    description: "",
  };
}

function repositoryOfJob({ context: { env } }: Request): Repository | undefined {
  return env.GITHUB_REPOSITORY && !env.GH_REPO ? { host: null, name: env.GITHUB_REPOSITORY } : undefined;
}

/** Gets both ends of the pull request, and says from where. A fork's head is fetched from the base repository. */
async function fetchCommits(git: Git, pull: PullRequest): Promise<{ name: string; isOwn: boolean }> {
  const names = await remotes(git);
  const urls = await Promise.all(names.map((name) => git.ask(["config", `remote.${name}.url`])));
  const path = new RegExp(`[:/]${pull.base.repo.full_name.replaceAll(".", "\\.")}(\\.git)?/?$`, "i");
  const own = names.find((_, at) => path.test(urls[at] ?? ""));
  const wanted = [
    [pull.head.sha, `refs/pull/${pull.number}/head`],
    [pull.base.sha, pull.base.sha],
  ] as const;

  let refusal = "";
  for (const name of own ? [own] : [...names.slice(0, 1), pull.base.repo.clone_url]) {
    let missing = false;
    for (const [commit, ref] of wanted) {
      if (await wholeCommitOf(git, commit)) continue;
      refusal =
        (await fetchTips(git, name, [ref]).then((result) => result.exit_code !== 0 && result.stderr)) || refusal;
      missing ||= !(await wholeCommitOf(git, commit));
    }
    if (!missing) return { name, isOwn: own !== undefined };
  }
  const cause = lastLines(refusal, 4) || "It was pushed to just now. Run the review again.";
  throw new FlowError("git_failed", `Could not fetch the commits of pull request #${pull.number}. ${cause}`);
}

import { defineStep } from "../../engine/step-type.ts";
import { oneLine } from "../../engine/text.ts";
import type { Git } from "../../tools/git/git.ts";
import { openRepository } from "../../tools/git/repository.ts";
import { remotes } from "../../tools/git/revisions.ts";
import { GitHub } from "../../tools/github/gh.ts";
import { markdownText } from "../../tools/github/markdown.ts";
import { closed, flag, text, whole, withDefault } from "../../tools/schema.ts";
import { maskSecrets } from "../../tools/secrets.ts";

const TITLE_LIMIT = 250;
const BODY_LIMIT = 60_000;

interface PullRequest {
  number: number;
  html_url: string;
}

export default defineStep({
  name: "github.pull_request",
  description: "Opens a pull request for a branch that has been pushed, unless it has an open one.",
  input: closed(
    {
      branch: text("The branch with the change."),
      base: text("The branch to merge into. By default, the repository's default branch."),
      title: text("Its title."),
      body: withDefault(text("Plain text and code blocks. It mentions nobody, and secrets in it are masked."), ""),
      draft: withDefault(flag("Open it as a draft."), false),
    },
    ["base", "body", "draft"],
  ),
  output: closed({
    url: text("Its page."),
    number: whole("Its number."),
    created: flag("False if it was open already."),
  }),

  async run({ branch, base, draft, ...input }, context) {
    const github = new GitHub(context.exec);
    const repository = await github.api<{ default_branch: string; owner: { login: string } }>("repos/{owner}/{repo}");
    const head = `${(await ownerOfPushed(openRepository(context).git, branch)) ?? repository.owner.login}:${branch}`;
    const [open] = await github.request<PullRequest[]>(`pulls?state=open&head=${encodeURIComponent(head)}`);
    if (open) return { url: open.html_url, number: open.number, created: false };

    const { title, body } = await maskSecrets(input, context.env);
    const made = await github.request<PullRequest>("pulls", {
      head,
      base: base ?? repository.default_branch,
      title: oneLine(title, TITLE_LIMIT),
      body: withinLimit(body),
      draft,
    });
    return { url: made.html_url, number: made.number, created: true };
  },
});

/** The account that holds the branch, which for a fork is not the repository's. */
async function ownerOfPushed(git: Git, branch: string): Promise<string | undefined> {
  const remote = (await git.ask(["config", `branch.${branch}.remote`])) ?? (await remotes(git))[0];
  const url = await git.ask(["config", `remote.${remote}.url`]);
  return /^[^/]*:(?:\/\/[^/]+\/)?([\w.-]+)\/[^/]+\/?$/.exec(url ?? "")?.[1];
}

/** The text is cut before it is escaped, so that the cut cannot open what the escaping closed. */
function withinLimit(text: string): string {
  const body = markdownText(text);
  return body.length <= BODY_LIMIT ? body : withinLimit(`${text.slice(0, text.length * 0.8)}\n\n(The rest was cut.)`);
}

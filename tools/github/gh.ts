import { FlowError } from "../../engine/errors.ts";
import type { Exec, ExecResult } from "../../engine/process/exec.ts";
import { oneLine } from "../../engine/text.ts";

const UNATTENDED = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_FORCE_TTY: undefined,
  CLICOLOR_FORCE: undefined,
  GH_DEBUG: undefined,
};
const PAGE_SIZE = 100;
const NOT_LOGGED_IN = 4;

export interface Repository {
  /** Null: the one that gh would choose. */
  host: string | null;
  /** `owner/name` */
  name: string;
}

export class GitHubError extends FlowError {
  /** The HTTP status, if GitHub answered. */
  readonly status: number | null;

  constructor(code: string, message: string, status: number | null) {
    super(code, message, { permanent: code === "not_logged_in" });
    this.status = status;
  }
}

/** One repository on GitHub, reached through the gh program and so with its login. */
export class GitHub {
  readonly #exec: Exec;
  readonly #repository: Repository;

  /** Without a repository, gh goes by `GH_REPO` and the git remotes. */
  constructor(exec: Exec, repository: Repository = { host: null, name: "{owner}/{repo}" }) {
    this.#exec = exec;
    this.#repository = repository;
  }

  /** A path such as `pulls/7` within the repository. With a body, it is a POST. */
  request<Answer>(path: string, body?: unknown): Promise<Answer> {
    return this.api(`repos/${this.#repository.name}/${path}`, body);
  }

  /** Every page of a list. Older versions of gh print `--paginate` as several JSON documents, so this pages itself. */
  async list<Element>(path: string): Promise<Element[]> {
    const all: Element[] = [];
    for (let page = 1; ; page++) {
      const elements = await this.request<Element[]>(`${path}?per_page=${PAGE_SIZE}&page=${page}`);
      all.push(...elements);
      if (elements.length < PAGE_SIZE) return all;
    }
  }

  api<Answer>(endpoint: string, body?: unknown): Promise<Answer> {
    const host = this.#repository.host ? ["--hostname", this.#repository.host] : [];
    if (body === undefined) return this.run(["api", ...host, endpoint]);
    return this.run(["api", ...host, "--method", "POST", endpoint, "--input", "-"], JSON.stringify(body));
  }

  /** Any gh command that prints JSON. */
  async run<Answer>(args: string[], stdin?: string): Promise<Answer> {
    const result = await this.#exec("gh", args, { env: UNATTENDED, stdin }).catch((error: unknown) => {
      if (!(error instanceof FlowError && error.code === "not_installed")) throw error;
      const message = "GitHub is reached through gh, which is not installed. Get it from https://cli.github.com.";
      throw new FlowError("not_installed", message, { permanent: true });
    });
    if (result.exit_code !== 0) throw failure(result);
    return JSON.parse(result.stdout);
  }
}

function failure({ stderr, exit_code }: ExecResult): GitHubError {
  const status = Number(/HTTP (\d{3})/.exec(stderr)?.[1]) || null;
  const said = oneLine(stderr.replace(/^gh: /, ""), 400);
  if (status === 401 || exit_code === NOT_LOGGED_IN) {
    // With no credentials at all, gh only gives the same advice.
    const refusal = status ? `: ${said}` : "";
    const message = `gh is not logged in${refusal}. Run "gh auth login", or set GH_TOKEN.`;
    return new GitHubError("not_logged_in", message, status);
  }
  if (status === 429 || (status === 403 && /rate limit/i.test(said))) {
    return new GitHubError("rate_limited", `GitHub's rate limit is spent: ${said}`, status);
  }
  return new GitHubError("github_failed", `The request to GitHub failed: ${said}`, status);
}

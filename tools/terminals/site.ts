import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Backend,
  type BackendName,
  type Host,
  MAIN_PANE,
  type Pane,
  type Place,
  type Session,
  type Target,
} from "./backend.ts";
import { detectBackend } from "./detect.ts";
import { problem, withFields } from "./ending.ts";
import { Job } from "./jobs/job.ts";
import { runCommand, type Surroundings, type Work, writeScripts } from "./jobs/scripts.ts";
import { validName } from "./name.ts";
import { poll } from "./poll.ts";
import { quote } from "./quote.ts";
import { requireEmptyPrompt } from "./shell/inspect.ts";
import { readIfThere, sessionFolder, withSessionLock } from "./store.ts";

/** For a pane to say that it has started a job. */
const CLAIM_MS = 5000;
/** For a new shell to get through the user's start-up files. */
const SHELL_START_MS = 10_000;

export interface SessionFields {
  session: string;
  backend: BackendName;
  created: boolean;
  attach: string | null;
}

/** Runs `work` on a session, which nothing else of flow's touches meanwhile. Adds the session's fields to its result. */
export function atSession<Result>(
  host: Host,
  target: Target,
  work: (site: Site) => Promise<Result>,
): Promise<Result & SessionFields> {
  const name = validName(target.session);
  let site: Site | undefined;
  return withFields(
    () => ({ session: name, created: false, ...site?.fields }),
    async () => {
      const backend = await detectBackend(host, target.backend);
      return withSessionLock(name, host.signal, async () => {
        site = new Site(host, backend, target, await backend.find(name));
        return { ...(await work(site)), ...site.fields };
      });
    },
  );
}

/** A session, or the place where one will be as soon as something is started in it. */
export class Site {
  readonly name: string;
  session: Session | null;
  /** For an agent that no pane shows. */
  attach: string | undefined;
  readonly #host: Host;
  readonly #backend: Backend;
  readonly #beside: boolean;
  #created = false;

  constructor(host: Host, backend: Backend, target: Target, session: Session | null) {
    this.name = target.session;
    this.session = session;
    this.#host = host;
    this.#backend = backend;
    this.#beside = target.beside ?? false;
  }

  get fields(): SessionFields {
    const attach = this.attach ?? this.session?.attach ?? null;
    return { session: this.name, backend: this.#backend.name, created: this.#created, attach };
  }

  /** Starts a job in the pane of this name, which is opened if need be. It has either started, or never will. */
  async start(job: Job, work: Work, surroundings: Surroundings, name = MAIN_PANE, place?: Place): Promise<void> {
    try {
      const existing = this.session?.panes.get(name);
      if (existing) await this.#requireFree(existing);
      writeScripts(job, work, surroundings);
      const pane = existing ?? (await this.#open(job, name, surroundings.cwd, place));
      job.update({ address: pane.address });
      if (existing) await type(pane, quote(...runCommand(job, false)));
      else if (!this.#backend.startsScripts) {
        await requireEmptyPrompt(this.#host, pane, this.name, SHELL_START_MS);
        await type(pane, `exec ${quote(...runCommand(job, true))}`);
      }

      const polling = { signal: this.#host.signal, everyMs: 250, forMs: CLAIM_MS, watching: job.folder };
      await poll(polling, () => job.pid ?? undefined);
      if (job.revoke()) throw await this.#undelivered(pane);
      if (!existing) writeFileSync(this.#newShellFile, job.id);
      await this.session?.keepMain();
    } finally {
      job.revoke();
    }
  }

  /** Opens a pane with just a shell, unless there is one of this name. */
  async openShell(surroundings: Surroundings, name = MAIN_PANE, place?: Place): Promise<void> {
    if (this.session?.panes.has(name)) return;
    await this.start(
      Job.create({ session: this.name, title: "a shell" }),
      { program: [":"] },
      surroundings,
      name,
      place,
    );
  }

  async #open(job: Job, name: string, cwd: string, place: Place = { of: MAIN_PANE, split: "right" }): Promise<Pane> {
    const pane = { name, cwd, script: runCommand(job, true) };
    if (this.session) return this.session.split(pane, place);
    this.session = await this.#backend.create(this.name, pane, this.#beside);
    this.#created = true;
    return this.session.panes.get(name) as Pane;
  }

  async #requireFree(pane: Pane): Promise<void> {
    const running = Job.running(this.name).find((job) => !job.record.zmx && job.isIn(pane));
    // One that is about to end, such as the opening of this very shell, is no reason to refuse.
    const polling = { signal: this.#host.signal, everyMs: 100, forMs: 300 };
    if (running && (await poll(polling, () => running.ending)) === undefined) {
      const message = `The session "${this.name}" is occupied: it is running ${running.record.title}.`;
      throw problem(
        "occupied",
        `${message} Nothing was typed. Wait for it, or use another session.`,
        await pane.screen(),
      );
    }
    await requireEmptyPrompt(this.#host, pane, this.name, this.#shellStartMs());
  }

  /** Names the job that the newest pane began with. That pane's shell started when the job ended. */
  get #newShellFile(): string {
    return join(sessionFolder(this.name), "new-shell");
  }

  #shellStartMs(): number {
    const id = readIfThere(this.#newShellFile);
    const exitFile = id && Job.find(id)?.path("exit");
    const started = exitFile ? statSync(exitFile, { throwIfNoEntry: false })?.mtimeMs : undefined;
    return (started ?? 0) + SHELL_START_MS - Date.now();
  }

  async #undelivered(pane: Pane): Promise<Error> {
    const screen = await pane.screen();
    if (!screen) return problem("closed", `The pane of "${this.name}" was closed before anything ran in it.`);
    const message = `${this.#backend.name} took the text for "${this.name}", but nothing started, and now nothing will.`;
    return problem("undelivered", `${message} Look at the session, and try again.`, screen);
  }
}

/** The blank keeps the line out of most shells' history. */
async function type(pane: Pane, line: string): Promise<void> {
  await pane.paste(` ${line}`);
  await pane.press("enter");
}

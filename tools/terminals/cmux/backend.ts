import { invalidInput } from "../../../engine/errors.ts";
import type { Backend, Host, NewPane, Session } from "../backend.ts";
import { Cmux, surfacesOf } from "./cmux.ts";
import { loadMarks, saveMarks } from "./marks.ts";
import { CmuxSession } from "./session.ts";
import { awaitSurface } from "./surface.ts";

/** The running app, or why there is none. */
export async function connectCmux(host: Host): Promise<Backend | string> {
  const cmux = new Cmux(host);
  const { stdout, stderr, exit_code } = await cmux.attempt("ping");
  if (exit_code === 0 && stdout.includes("PONG")) return new CmuxBackend(cmux);
  if (/Access denied/.test(stdout + stderr)) {
    return 'cmux refuses programs that it did not start. Run flow inside cmux, or set its socket mode to "automation".';
  }
  return `cmux does not answer (${stderr || stdout}). Open the cmux app.`;
}

class CmuxBackend implements Backend {
  readonly name = "cmux";
  readonly startsScripts = false;
  readonly #cmux: Cmux;

  constructor(cmux: Cmux) {
    this.#cmux = cmux;
  }

  async find(name: string): Promise<Session | null> {
    const workspaces = await this.#cmux.workspaces();
    const marks = loadMarks(name);
    const marked = workspaces.find(({ id }) => id === marks?.workspace);
    if (marks && marked) {
      const hasPanes = surfacesOf(marked).some(({ id }) => Object.values(marks.panes).includes(id));
      if (hasPanes || marks.kind === "workspace") return new CmuxSession(this.#cmux, name, marked, marks);
    }

    const [namesake, another] = workspaces.filter(({ title }) => title === name);
    if (another) throw invalidInput(`cmux has more than one workspace called "${name}". Rename all but one.`);
    if (!namesake) return null;
    return new CmuxSession(this.#cmux, name, namesake, { kind: "borrowed", workspace: namesake.id, panes: {} });
  }

  async create(name: string, first: NewPane, beside: boolean): Promise<Session> {
    const { CMUX_WORKSPACE_ID, CMUX_SURFACE_ID } = this.#cmux.host.env;
    const isSplit = beside && CMUX_WORKSPACE_ID && CMUX_SURFACE_ID;
    const ref = isSplit
      ? await this.#cmux.make(
          "surface",
          "new-split",
          "right",
          "--workspace",
          CMUX_WORKSPACE_ID,
          "--surface",
          CMUX_SURFACE_ID,
        )
      : await this.#cmux.make("workspace", "new-workspace", "--name", name, "--cwd", first.cwd);
    const { workspace, surface } = await awaitSurface(this.#cmux, ref);
    const kind = isSplit ? "split" : "workspace";
    const marks = { kind, workspace: workspace.id, panes: { [first.name]: surface.id } } as const;
    saveMarks(name, marks);
    return new CmuxSession(this.#cmux, name, workspace, marks);
  }
}

import { statSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../engine/config.ts";
import { messageOf } from "../../engine/errors.ts";
import { type AgentStatus, listAgents } from "../../library/agents/index.ts";
import { loadSetup, type Project } from "../../library/project.ts";

export interface RosterState {
  agents: AgentStatus[];
  /** Why they cannot be listed, as with a fault in the config. The runs can still be watched. */
  agents_error: string | null;
}

/** A project's named agents. The config is read again only when one of its files has changed. */
export class Roster {
  #loaded?: { stamp: string; config: Promise<Config> };

  constructor(private readonly project: Project) {}

  config(): Promise<Config> {
    const { layers } = this.project;
    const files = layers.map(({ dir }) => statSync(join(dir, "config.yaml"), { throwIfNoEntry: false }));
    const stamp = files.map((file) => `${file?.ino} ${file?.size} ${file?.mtimeMs}`).join();
    if (this.#loaded?.stamp !== stamp) this.#loaded = { stamp, config: loadSetup(layers).then(({ config }) => config) };
    return this.#loaded.config;
  }

  async agents(): Promise<AgentStatus[]> {
    return listAgents(this.project, await this.config());
  }

  async state(): Promise<RosterState> {
    try {
      return { agents: await this.agents(), agents_error: null };
    } catch (thrown) {
      return { agents: [], agents_error: messageOf(thrown) };
    }
  }
}

import { relative, resolve } from "node:path";
import type { Command } from "commander";
import { displayPath } from "../../engine/diagnostics.ts";
import { invalidInput } from "../../engine/errors.ts";
import { mapValues } from "../../engine/json.ts";
import { describeUsage, dotted } from "../../engine/record/describe.ts";
import { suggest } from "../../engine/text.ts";
import { loadHome, openAgentsProject } from "../../library/agents/home.ts";
import {
  type AgentChanges,
  type AgentStatus,
  addAgent,
  changeAgent,
  listAgents,
  listModels,
  removeAgent,
} from "../../library/agents/index.ts";
import type { Project } from "../../library/project.ts";
import { backendNames } from "../../tools/agents/installed.ts";
import { formatModel, parseModel } from "../../tools/agents/model.ts";
import { findAgent, findModelOf } from "../../tools/agents/named/roster.ts";
import { printJson, printTable, tell } from "../output/streams.ts";

type Settings = { [Name in keyof AgentChanges]?: string };
type JsonFlag = { json?: boolean };

export async function list({ json }: JsonFlag, { args: [word], commands }: Command): Promise<void> {
  const known = commands.map((command) => command.name());
  if (word !== undefined && word !== "list")
    throw invalidInput(`flow agents has no "${word}". ${suggest(word, known)}`);
  const agents = await statuses(await openAgentsProject());
  if (json) return printJson(agents);
  if (agents.length === 0) return tell("No named agents yet. Add one with: flow agents add NAME");
  printTable([["AGENT", "BACKEND", "MODEL", "EFFORT", "ACCESS", "SPENT", "STATE"], ...agents.map(toRow)]);
}

export async function add(name: string, { user, json, ...settings }: Settings & JsonFlag & { user?: boolean }) {
  const project = await openAgentsProject();
  const { file } = await addAgent(project, name, await toChanges(settings, project, user), { user });
  await report(project, name, `Added ${name} to ${displayPath(file)}`, json);
  if (!json && !settings.workspace)
    tell(`To have it work in this folder instead: flow agents set ${name} --workspace .`);
}

export async function set(name: string, { json, ...settings }: Settings & JsonFlag): Promise<void> {
  if (Object.keys(settings).length === 0) throw invalidInput("Say what to change, such as --model or --access.");
  const project = await openAgentsProject();
  const { file } = await changeAgent(project, name, await toChanges(settings, project));
  await report(project, name, `Changed ${name} in ${displayPath(file)}`, json);
}

export async function remove(name: string): Promise<void> {
  const project = await openAgentsProject();
  const { dir } = findAgent(name, await loadHome(project));
  const { file } = await removeAgent(project, name);
  const remains = Object.hasOwn((await loadHome(project)).config.agents, name);
  const rest = remains ? `Your own config also has a ${name}, which now applies.` : `What it stored stays in ${dir}`;
  tell(`Removed ${name} from ${displayPath(file)}. ${rest}`);
}

export async function models(name: string, { json }: JsonFlag): Promise<void> {
  const project = await openAgentsProject();
  const { config } = await loadHome(project);
  const isAgent = Object.hasOwn(config.agents, name) && !backendNames(config.backends).includes(name);
  const backend = isAgent ? findModelOf(name, config).model.backend : name;
  const available = await listModels(project, backend);
  if (json) return printJson(available);
  if (!available) return tell(`${backend} cannot list its models, so flow takes any name.`);
  if (available.length === 0) return tell(`${backend} lists no model. It may need a login first.`);
  const rows = available.map((model) => [model.name, model.efforts?.join(" ") ?? "", model.description]);
  printTable([["MODEL", "EFFORTS", "DESCRIPTION"], ...rows]);
}

async function toChanges(settings: Settings, project: Project, isForEveryProject = false): Promise<AgentChanges> {
  const { model, backend, workspace } = settings;
  const changes = mapValues(settings, (value) => (value === "default" || value === "" ? null : value)) as AgentChanges;
  changes.backend = backend === "default" ? "claude" : backend;
  // The config counts from the project's folder, where a person counts from the current one.
  if (workspace && changes.workspace && !/^[/~]/.test(workspace) && !isForEveryProject) {
    changes.workspace = relative(project.dir, resolve(workspace)) || ".";
  }
  // --model is a model's name, unless it starts with a backend's.
  const start = model?.split(/[/:]/)[0] ?? "";
  const known = backendNames((await loadHome(project)).config.backends);
  if (!model || backend || !known.includes(start)) return changes;
  const parsed = parseModel(model);
  return { effort: parsed.effort, ...changes, backend: parsed.backend, model: parsed.name ?? null };
}

async function statuses(project: Project): Promise<AgentStatus[]> {
  return listAgents(project, (await loadHome(project)).config);
}

async function report(project: Project, name: string, done: string, json = false): Promise<void> {
  const agent = (await statuses(project)).find((each) => each.name === name) as AgentStatus;
  if (json) return printJson(agent);
  const { backend, model, effort, access, workspace, state, error } = agent;
  tell(
    `${done}: ${formatModel({ backend, name: model ?? undefined, effort: effort ?? undefined })}, ${access} access.`,
  );
  tell(`It works in ${workspace === project.dir ? "the project's folder." : workspace}`);
  if (state === "offline") tell(`! ${error?.message}`, "yellow");
}

function toRow(agent: AgentStatus): string[] {
  const { name, backend, model, effort, access, usage, state, queued, activity, error } = agent;
  const closed = agent.closed_threads.map((thread) => `thread with ${thread.with ?? "you"} closed`);
  const now = dotted(state, queued && `${queued} queued`, ...closed, activity ?? error?.message);
  return [name, backend, model ?? "default", effort ?? "default", access, describeUsage(usage) || "-", now];
}

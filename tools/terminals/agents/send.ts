import { digest } from "../../../engine/hash.ts";
import { quote } from "../../../engine/process/quote.ts";
import type { StepContext } from "../../../engine/step-type.ts";
import { formatModel } from "../../agents/model.ts";
import { nestedEnvironment, refuseIfTooDeep } from "../../agents/nesting.ts";
import { MAIN_PANE } from "../backend.ts";
import { problem } from "../ending.ts";
import { Job } from "../jobs/job.ts";
import type { Ticket } from "../jobs/ticket.ts";
import type { Sending } from "../once.ts";
import { ZmxSession } from "../zmx.ts";
import { Agent, RUNNER_OF } from "./agent.ts";
import { followUp, hasTaken } from "./follow-up.ts";
import { awaitFirstTurn } from "./start.ts";
import type { Task } from "./task.ts";

/** A zmx session's name is part of its socket's path. */
const ZMX_NAME_LENGTH = 24;

interface Choices {
  /** Whether to start an agent if the session has none. */
  start: boolean;
  trustFolder: boolean;
}

/** Gives the session's agent a task, and returns once the agent has taken it. */
export async function sendTask(context: StepContext, sending: Sending, task: Task, choices: Choices): Promise<Ticket> {
  const { site, earlier, announce } = sending;
  if (earlier && (await hasTaken(new Agent(context, earlier.job), task.prompt, earlier))) return earlier;

  const main = site.session?.panes.get(MAIN_PANE);
  let job = Job.running(site.name).find((job) => job.record.agent && (job.record.zmx || job.isIn(main)));
  if (job?.record.zmx && !job.isIn(main)) site.attach = `zmx attach ${quote(job.record.zmx)}`;
  if (job) {
    const agent = new Agent(context, job);
    // An agent that was started for this very task, and has been held up by a dialog since, still has it.
    if (job.record.agent?.firstTask !== identify(task, context) || (await agent.turnAfter(0))) {
      requireSuited(agent, task, context);
      return followUp(context, agent, task.prompt, sending);
    }
    announce({ job, after: 0 });
  } else if (choices.start) job = await startAgent(context, sending, task);
  else throw problem("no_agent", `The session "${site.name}" has no agent that flow started.`);

  await awaitFirstTurn(context, new Agent(context, job), choices.trustFolder);
  return { job, after: 0 };
}

async function startAgent(context: StepContext, { site, announce }: Sending, task: Task): Promise<Job> {
  refuseIfTooDeep(context.env);
  const { runner = "claude", model, args, prompt } = task;
  const agent = { runner, cwd: context.cwd, model: model && formatModel(model), firstTask: identify(task, context) };
  const job = Job.create({ session: site.name, title: runner, agent });
  // With a name that is taken, zmx would join that session and start nothing.
  if (ZmxSession.isInstalled(context))
    job.update({ zmx: `${site.name.slice(0, ZMX_NAME_LENGTH)}-${job.id.slice(-6)}` });
  announce({ job, after: 0 });
  const flags = RUNNER_OF[runner].flags(job, model ?? { backend: runner });
  const { FLOW_DEPTH = "" } = nestedEnvironment(context.env);
  const variables = { FLOW_DEPTH, FLOW_JOB: job.id };
  await site.start(job, { program: [runner, ...flags, ...args, "--", prompt], variables }, context);
  return job;
}

function identify(task: Task, { cwd }: StepContext): string {
  return digest(task, cwd);
}

/** A conversation that goes on keeps what its agent was started with. */
function requireSuited({ job, runner, title }: Agent, task: Task, { cwd, warn }: StepContext): void {
  if (task.runner && task.runner !== runner) {
    const message = `The session "${job.record.session}" is occupied by ${runner}, and this task is for ${task.runner}.`;
    throw problem("occupied", `${message} Quit that agent, or use another session.`);
  }
  const started = job.record.agent;
  if (started?.cwd !== cwd) warn(`${title} goes on working in ${started?.cwd}.`);
  if (task.model && formatModel({ ...task.model, backend: runner }) !== started?.model) {
    warn(`${title} keeps the model that it has.`);
  }
}

name: delegate
description: Give a task to an interactive claude or codex in a named tmux or cmux session, where you can watch it.

inputs:
  session: { description: "The session's name. It is created if there is none. An idle agent there goes on with its conversation." }
  task: { description: What the agent is to do. }
  runner:
    enum: [claude, codex]
    required: false
    description: By default claude, or the agent that the session already has.
  model: { required: false, description: "For a new agent: name[:effort], such as opus:high." }
  args:
    type: array
    items: { type: string }
    default: []
    description: More arguments for a new agent's program, such as --args=--permission-mode=acceptEdits.
  trust_folder: { type: boolean, default: false, description: Answer yes if a new agent asks whether to trust this folder. }
  wait: { type: boolean, default: true, description: Wait for the answer. Otherwise return once the agent has taken the task. }
  timeout:
    default: 1h
    pattern: '^\d+(\.\d+)? ?(ms|s|m|h|d)?$'
    description: How long to wait, such as 90s or 20m. The agent goes on after that.
  backend:
    enum: [tmux, cmux]
    required: false
    description: By default the one that flow runs inside, else the one whose server answers.

steps:
  - id: send
    name: Send the task to {{inputs.session}}
    uses: terminal.send
    reuse: false # A resume sends a task again that failed, and never one that the agent still has.
    with:
      session: "{{inputs.session}}"
      backend: "{{inputs.backend}}"
      prompt: "{{inputs.task}}"
      runner: "{{inputs.runner}}"
      model: "{{inputs.model}}"
      args: "{{inputs.args}}"
      trust_folder: "{{inputs.trust_folder}}"
      beside: true

  - id: wait
    name: "Wait ({{steps.send.attach}})"
    if: inputs.wait
    uses: terminal.wait
    with:
      job: "{{steps.send.job}}"
      timeout: "{{inputs.timeout}}"

outputs:
  outcome: "{{default steps.wait.outcome steps.send.outcome}}"
  answer: steps.wait.answer
  screen: "{{default steps.wait.screen steps.send.screen}}"
  session: inputs.session
  created: steps.send.created
  attach: steps.send.attach

reports:
  text: |
    {{#if (eq outputs.outcome "done")}}
    {{outputs.answer}}
    {{else if outputs.attach}}
    To see the session: {{outputs.attach}}
    {{/if}}

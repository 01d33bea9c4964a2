name: delegate-shell
description: Run a command in a named tmux or cmux session, where you can watch it.

inputs:
  session: { description: "The session's name. It is created if there is none." }
  command: { description: A script for bash. }
  wait: { type: boolean, default: true, description: Wait for its end. Otherwise return once it has started. }
  timeout:
    default: 1h
    pattern: '^\d+(\.\d+)? ?(ms|s|m|h|d)?$'
    description: How long to wait, such as 90s or 20m. The command goes on after that.
  backend:
    enum: [tmux, cmux]
    required: false
    description: By default the one that flow runs inside, else the one whose server answers.

steps:
  - id: start
    name: Start it in {{inputs.session}}
    uses: terminal.run
    reuse: false # A resume runs a command again that failed, and never one that is still running.
    with:
      session: "{{inputs.session}}"
      backend: "{{inputs.backend}}"
      command: "{{inputs.command}}"
      beside: true

  - id: wait
    name: "Wait ({{steps.start.attach}})"
    if: inputs.wait
    uses: terminal.wait
    with:
      job: "{{steps.start.job}}"
      timeout: "{{inputs.timeout}}"

outputs:
  outcome: "{{default steps.wait.outcome steps.start.outcome}}"
  exit_code: steps.wait.exit_code
  output: steps.wait.output
  output_file: steps.wait.output_file
  session: inputs.session
  created: steps.start.created
  attach: steps.start.attach

reports:
  text: |
    {{#if (eq outputs.outcome "done")}}
    {{outputs.output}}
    {{else}}
    {{#if outputs.output_file}}
    Its output: {{outputs.output_file}}
    {{/if}}
    {{#if outputs.attach}}
    To see the session: {{outputs.attach}}
    {{/if}}
    {{/if}}

description: Give one task to two agents, each on its own branch, and let a judge choose among those whose checks pass.

inputs:
  task: {description: What to build.}
  models: {type: array, items: {type: string}, minItems: 2, default: [claude, codex], description: Who competes.}
  judge: {default: claude/opus, description: Who chooses.}

steps:
  - id: entry
    name: "{{model}}"
    for_each: inputs.models
    as: model
    continue_on_error: true
    steps:
      - id: tree
        reuse: false
        uses: worktree.add
        with: {branch: "entry/{{run.id}}-{{index}}", existing: true}

      - id: work
        cwd: "{{steps.tree.dir}}"
        steps:
          - id: install
            uses: project.install
          - id: build
            uses: agent.run
            with: {model: "{{model}}", access: write, prompt: "{{inputs.task}}"}
          - id: commit
            uses: git.commit
            with: {message: "{{inputs.task}}"}
          - id: check
            uses: project.check

      - id: diff
        run: git diff HEAD...{{steps.tree.branch}}
      - assert: steps.diff.stdout != ""
        message: It changed nothing.
    finally:
      - id: remove
        uses: worktree.remove
        with: {branch: "{{steps.tree.branch}}", keep_branch: true, force: true}

  - id: finalists
    set:
      entries: steps.entry.items.filter(e, e.status == "passed")

  - assert: size(steps.finalists.entries) > 0
    message: No agent's work passed the checks.

  # The judge sees numbers and diffs, never which agent wrote which.
  - id: judge
    if: size(steps.finalists.entries) > 1
    uses: agent.run
    with:
      model: "{{inputs.judge}}"
      prompt: |
        Each entry below is a change that claims to do this task, and passes the project's checks:

        {{inputs.task}}

        Choose the one that you would merge. Correctness comes first, then the smaller and clearer change.
        {{#each steps.finalists.entries as |entry number|}}

        <entry number="{{number}}">
        {{entry.diff.stdout}}
        </entry>
        {{/each}}
      schema:
        type: object
        additionalProperties: false
        required: [reason, number]
        properties:
          reason: {type: string}
          number: {type: integer, minimum: 0}

  - id: winner
    set:
      entry: "steps.finalists.entries[steps.judge.data != null ? steps.judge.data.number : 0]"

outputs:
  branch: steps.winner.entry.tree.branch
  model: steps.winner.entry.item
  reason: steps.judge.data.reason

reports:
  text: |
    {{outputs.model}} wins. {{default outputs.reason "No other entry passed the checks."}}
    To take it: git merge {{outputs.branch}}

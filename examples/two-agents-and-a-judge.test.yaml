workflow: ./two-agents-and-a-judge.yaml
inputs: {task: Add a flag}
mocks:
  entry[0].tree: {branch: first, dir: .}
  entry[1].tree: {branch: second, dir: .}
  install: {}
  build: {}
  commit: {}
  check: {}
  diff: {stdout: +a line}
  remove: {}

cases:
  - name: the judge chooses without knowing who wrote what
    mocks:
      judge: {data: {number: 1, reason: It is shorter.}}
    expect:
      - outputs.branch == "second" && outputs.model == "codex"
      - '!given.judge.prompt.contains("codex")'

  - name: a lone finalist wins with no judge to pay
    mocks:
      entry[0].work.check: {status: failed}
    expect:
      - outputs.branch == "second" && statuses.judge == "skipped"

  - name: no finalist is a failure
    mocks:
      check: {status: failed}
    expect:
      - status == "failed" && outputs.branch == null

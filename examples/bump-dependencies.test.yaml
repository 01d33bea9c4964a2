workflow: ./bump-dependencies.yaml
mocks:
  outdated: {data: {left: {latest: 2.0.0}, right: {latest: 3.1.0}}}
  bump[0].tree: {branch: bump/left-2.0.0, dir: .}
  bump[1].tree: {branch: bump/right-3.1.0, dir: .}
  install: {}
  test: {}
  commit: {commit: abc123}
  remove: {}

cases:
  - name: asks no agent when nothing breaks
    expect:
      - outputs.ready == ["bump/left-2.0.0", "bump/right-3.1.0"]
      - statuses["bump[0].work.review"] == "skipped"

  - name: one stuck bump fails the run, but not the other, and both are cleaned up
    mocks:
      bump[0].work.mend.test: {exit_code: 1, stdout: left is not a function}
      fix: {}
    expect:
      - status == "failed" && outputs.ready == ["bump/right-3.1.0"]
      - given["bump[0].work.mend[1].fix"].prompt.contains("left is not a function")
      - statuses["bump[0].finally.remove"] == "passed"

  - name: does nothing when all is current
    mocks:
      outdated: {data: {}}
    expect:
      - status == "passed" && outputs.ready == []

workflow: ./finish-worker.yaml

mocks:
  worker: {branch: login, base: trunk, dir: /, port: 12345, title: Add a login form, task: Add a login form}
  ready: {commit: 1a2b3c4}
  check: {passed: [test]}
  push: {}
  pr: {url: "https://example.com/pull/7"}
  finish: {}
  tick: {}

cases:
  - name: pushes nothing unasked
    expect:
      - statuses.push == "skipped" && given.finish.finished

  - name: records the pull request
    inputs: {pr: true}
    expect:
      - given.pr.base == "trunk" && given.finish.pr.endsWith("/7")

  - name: neither pushes nor finishes when a check fails
    inputs: {pr: true}
    mocks:
      check: {status: failed, error: {code: check_failed, message: The test check failed.}}
    expect:
      - statuses.push == "pending" && statuses.finish == "pending"

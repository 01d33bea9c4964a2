workflow: ./status.yaml

x-worker: &worker
  {base: trunk, path: /, port: 12345, title: Work, kind: api, team: [lead], plan_tasks: [], session: null, pr: null,
   ahead: 1, behind: 0, dirty: false, problem: null}

mocks:
  plan: {tasks: [], ready: []}

cases:
  - name: says what to do next, the most pressing first
    mocks:
      plan: {tasks: [], ready: [{id: "2.1", branch: checkout}]}
      list:
        workers:
          - {<<: *worker, branch: cart, state: finished}
          - {<<: *worker, branch: prices, state: finished, problem: The test check failed.}
          - {<<: *worker, branch: login, state: dialog}
          - {<<: *worker, branch: search, state: working}
    expect:
      - outputs.next.map(line, line.split(":")[0]) == ["See to prices", "Look in on login", "Harvest cart", "Start 2.1"]

  - name: says to wait while all are at work
    mocks:
      list: {workers: [{<<: *worker, branch: cart, state: working}]}
    expect:
      - outputs.next == [] && reports.text.contains("wait")

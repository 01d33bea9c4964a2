workflow: ./spawn-ready.yaml

cases:
  - name: one worker that fails does not stop another
    mocks:
      plan: {ready: [{id: "1.1", branch: cart}, {id: "1.2", branch: prices}]}
      spawn[0]: {status: failed, error: {code: install_failed, message: No network.}}
      spawn[1]: {branch: prices, team: [lead]}
    expect:
      - status == "failed"
      - given["spawn[1]"].plan_tasks == ["1.2"]
      - outputs.workers.map(w, w.branch) == ["prices"]

  - name: passes when nothing is ready
    mocks:
      plan: {ready: []}
    expect:
      - status == "passed" && outputs.workers == []

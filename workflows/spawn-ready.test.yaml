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
      - 'reports.text.contains("cart stopped: No network.")'

  - name: says where to answer an agent's question
    mocks:
      plan: {ready: [{id: "1.1", branch: cart}]}
      spawn[0]: {status: error, error: {code: dialog, message: It asks.}, attach: tmux attach -t cart}
    expect:
      - reports.text.contains("tmux attach -t cart") && !reports.text.contains("No worker")

  - name: passes when nothing is ready
    mocks:
      plan: {ready: []}
    expect:
      - status == "passed" && outputs.workers == [] && reports.text.contains("No worker was spawned.")

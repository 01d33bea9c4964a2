workflow: ./catch-up.yaml
inputs: {branch: cart}

mocks:
  worker: {base: trunk, base_commit: "000", path: /, dir: /, port: 12345, session: shop-cart, backend: tmux}
  ready: {commit: aaa}
  rebase: {outcome: rebased, previous: aaa, commit: bbb, conflicts: [], resolved: [index.js]}
  install: {}
  check: {}
  undo: {}
  reinstall: {}
  hand_back: {}

cases:
  - name: a resolution that passes the checks is kept
    expect:
      - outputs.outcome == "rebased" && outputs.checked && statuses.undo == "skipped"

  - name: one that does not is undone, and goes back to the agent
    mocks:
      check: {status: failed, error: {code: check_failed, message: The lint check failed.}}
    expect:
      - outputs.outcome == "conflict" && given.undo.to == "aaa"
      - given.hand_back.prompt.contains("index.js") && given.hand_back.prompt.contains("The lint check failed.")

  - name: with no agent, a conflict is left to the user
    mocks:
      rebase: {outcome: conflict, previous: aaa, commit: aaa, conflicts: [cart.js], resolved: []}
      hand_back: {status: error, error: {code: no_agent, message: There is no agent.}}
    expect:
      - outputs.conflicts == ["cart.js"] && error.message.contains("by hand")

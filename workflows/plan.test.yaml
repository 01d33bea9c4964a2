workflow: ./plan.yaml

mocks:
  earlier: {tasks: []}
  write: {file: .flow/plan.yaml}
  plan: {file: .flow/plan.yaml, goal: Sell things, tasks: [], ready: [], overlaps: []}
  planner:
    data: {tasks: [&cart {id: "1.1", title: Add the cart, description: "", kind: ui, files: [cart.js], depends_on: []}]}

cases:
  - name: with no goal, it only reports
    expect:
      - statuses.draft == "skipped" && statuses.write == "skipped"
      - outputs.goal == "Sell things"

  - name: a draft in which two parallel tasks share a file goes back to the agent
    inputs: {goal: Sell things}
    mocks:
      draft[0].planner: {data: {tasks: [*cart, {<<: *cart, id: "1.2"}]}}
    expect:
      - given["draft[1].planner"].prompt.contains("both change cart.js")
      - size(given.write.tasks) == 1

  - name: a plan that is under way is not replaced unasked
    inputs: {goal: Something else}
    mocks:
      earlier: {tasks: [{<<: *cart, status: working, branch: cart}]}
    expect:
      - error.code == "plan_exists"
      - statuses.draft == "pending"

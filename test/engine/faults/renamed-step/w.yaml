steps:
  - id: compile
    run: log compile
  - id: explain
    uses: agent.run
    with:
      prompt: "{{> prompts/explain.md}}"
  - run: echo {{steps.explain.txet}}

# flow test runs these cases on the real engine. Mocks stand in for commands and agents.
workflow: ./new.yaml

mocks:
  log: { stdout: 1a2b3c4 Add a flag }

cases:
  - name: asks no agent by default
    expect:
      - statuses.summary == "skipped"
      - size(outputs.commits) == 1

  - name: gives the agent the commits
    inputs: { summarise: true }
    mocks:
      summary: { text: It adds a flag. }
    expect:
      - given.summary.prompt.contains("Add a flag")
      - outputs.summary == "It adds a flag."

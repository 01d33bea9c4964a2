description: Summarise the latest commits.

# Each input is a flag: flow run NAME --count 3 --summarise
inputs:
  count: { type: integer, default: 5, description: How many commits to read. }
  summarise: { type: boolean, default: false, description: Ask an agent for a summary. }

# A step waits for the one above it. Give it `needs: []` to start it at once.
steps:
  # A value in {{…}} reaches the shell as one word, never as code.
  - id: log
    run: git log --oneline --max-count {{inputs.count}}

  # `flow list steps` shows every step type, and `flow list steps agent.run` this one's inputs.
  - id: summary
    if: inputs.summarise
    uses: agent.run
    with:
      prompt: |
        Say in two sentences what these commits do:
        {{steps.log.stdout}}

# Outputs, like `if`, are CEL. A skipped step's fields are null.
outputs:
  commits: steps.log.stdout.split("\n")
  summary: steps.summary.text

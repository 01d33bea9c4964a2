inputs:
  n: {type: integer, default: 1}
  word: {default: a}
steps:
  - id: my-step
    run: echo ${{ inputs.word }}
  - run: docker ps --format '{{.ID}}'
  - if: "{{inputs.n}} == 1"
    run: "true"
  - if: steps.my-step.exit_code == 0
    run: "true"
  - if: !inputs.word
    run: ! grep -q x file
  - if: inputs.n == 1 and inputs.word = "a"
    run: eval {{inputs.word}}
  - run: echo one
    run: echo two
  - run: echo {{#if inputs.word}} open
  - run: echo {{inputs.word | upper}}

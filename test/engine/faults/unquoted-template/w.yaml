steps:
  - name: {{inputs.word}} and more
    run: "true"
  - run: [echo, {{inputs.word}}/x]

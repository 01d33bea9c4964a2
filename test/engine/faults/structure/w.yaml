steps:
  - id: a
    run: echo {{steps.b.stdout}}
  - id: b
    run: "true"
  - id: b
    run: "true"
    uses: agent.run
  - id: empty
  - npm test
  - id: group
    steps:
      - {id: status, run: "true"}
      - {id: inner, run: "true"}
  - run: echo {{steps.inner.stdout}}
    message: only for assert
  - for_each: [1]
    as: in
    run: "true"
  - repeat: {until: true}
    run: "true"
finally:
  - approval: Clean up?

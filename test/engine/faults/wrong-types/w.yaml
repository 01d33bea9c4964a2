inputs:
  count: {type: integer, default: three}
  names: {type: array, items: {type: string}}
steps:
  - id: judge
    uses: agent.run
    with:
      prompt: "{{inputs.names}}"
      schema:
        type: object
        additionalProperties: false
        properties:
          score: {type: number}
          notes: {type: array, items: {type: object, properties: {text: {type: string}}, additionalProperties: false}}
  - if: steps.judge.data.scroe > 0.5
    run: echo {{#each steps.judge.data.notes}}{{txt}}{{/each}}
  - if: steps.judge.text
    timeout: soon
    run: "true"
  - id: each
    for_each: steps.judge.text
    run: "true"
  - assert: steps.judge.data.score == "high"
  - assert: steps.each.stdout == ""
  - assert: steps.judge.data.notes.all(n, n.txet != "")
  - set:
      label: 'inputs.count > 1 ? "many" : null'

inputs:
  file: {}
  limit: {type: integer, default: 10}
steps:
  - id: count
    run: wc -l {{inputs.file}}
outputs:
  lines: steps.count.stdot

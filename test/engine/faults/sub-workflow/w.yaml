steps:
  - id: sub
    workflow: ./lib/count.yaml
    with: {fiel: a.txt, limit: many}
  - run: echo {{steps.sub.liens}}
  - workflow: ./lib/loop.yaml

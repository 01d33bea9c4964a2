steps:
  - workflow: ../w.yaml

steps:
  - id: deploy
    uses: acme.deploy
    with: {stage: prod, replicas: 0}
  - id: again
    uses: acme.deploy
    with: {stage: production, replicas: 99}
  - run: curl {{steps.again.ulr}}
  - uses: acme.broken

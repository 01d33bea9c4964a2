descripton: Misspelt everywhere
inputs:
  goal: {type: strnig}
  model: {defualt: claude}
steps:
  - id: build
    run: make {{inputs.gaol}}
    timout: 5m
  - id: ask
    uses: agnet.run
  - uses: agent.run
    needs: biuld
    with: {promt: Hello, access: wirte}
  - workflow: ./nowhere.yaml
  - if: steps.build.exitcode == 0 && step.build.status == "passed"
    run: echo {{item}} {{uper inputs.model}} {{> missing.md}}
outputs:
  status: steps.build.status == "success"

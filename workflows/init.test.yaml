workflow: ./init.yaml

mocks:
  detect: {type: node, project: {install: npm ci, test: npm run test}}
  worktrunk: {file: .config/wt.toml, created: true}

cases:
  - name: gives worktrunk the commands that the config kept
    mocks:
      config: {added: [install], project: {install: npm ci, test: make check}}
    expect:
      - given.worktrunk.project.test == "make check"
      - '!reports.text.contains("No test command")'

  - name: says when nothing will be checked
    mocks:
      config: {added: [install], project: {install: npm ci}}
    expect:
      - reports.text.contains("No test command")

name: clone
description: Clone a repository into the layout that suits workers, and set it up.

inputs:
  url: {description: The repository's address or path.}
  name: {required: false, description: "The folder to make. By default, the last part of the address."}

steps:
  - id: clone
    uses: git.clone
    with:
      url: "{{inputs.url}}"
      name: "{{inputs.name}}"

  - id: init
    cwd: "{{steps.clone.path}}"
    workflow: init

outputs:
  path: steps.clone.path
  repository: steps.clone.repository
  branch: steps.clone.branch
  type: steps.init.type
  project: steps.init.project

reports:
  text: |
    Cloned. {{outputs.branch}} is checked out in {{outputs.path}}, and workers will go beside it.

    {{> prompts/workers/settings.txt}}

workflow: ./clone.yaml
inputs: {url: "https://example.com/acme/shop.git"}

cases:
  - name: sets up the new checkout
    mocks:
      clone: {path: /, repository: /shop/shop, branch: trunk}
      init: {type: go, project: {test: go test ./...}}
    expect:
      - outputs.branch == "trunk"
      - 'reports.text.contains("test: go test")'

  - name: sets up nothing when the clone fails
    mocks:
      clone: {status: error, error: {code: git_failed, message: No such repository.}}
    expect:
      - statuses.init == "pending"

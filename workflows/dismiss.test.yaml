workflow: ./dismiss.yaml

inputs: {finding: 3fa9, reason: The gateway ignores a repeated refund.}

cases:
  - name: says what it dismissed, and where
    mocks:
      dismiss: {id: 3fa91c07, title: A refund is sent twice, file: .flow/dismissed.yaml}
    expect:
      - outputs.id == "3fa91c07"
      - reports.text.contains("A refund is sent twice") && reports.text.contains(".flow/dismissed.yaml")

  - name: claims nothing when there is no such finding
    mocks:
      dismiss: {error: {code: invalid_input}}
    expect:
      - status == "error" && reports.text == null

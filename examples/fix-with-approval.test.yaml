workflow: ./fix-with-approval.yaml
mocks:
  start: {clean: true}
  review: {findings: [{file: a.js, line: 3, title: Off by one, body: The last item is skipped.}]}
  fix: {text: Fixed the loop., session: one}
  check: {}
  changes: {stdout: " M a.js"}
  commit: {commit: abc123}

cases:
  - name: a rejection sends the work back with its comment, and the checks run again
    mocks:
      ask: [{approved: false, comment: Add a test.}, {approved: true}]
    expect:
      - given["mend.work[1].fix"].prompt.contains("Add a test.") && given["mend.work[1].fix"].session == "one"
      - statuses["mend.work[1].check"] == "passed"
      - outputs.commit == "abc123"

  - name: nobody is asked while the checks fail
    mocks:
      check: {status: failed}
    expect:
      - error.code == "max_rounds" && outputs.commit == null

  - name: a clean review asks no agent and no person
    mocks:
      review: {findings: []}
    expect:
      - status == "passed" && statuses.mend == "skipped"

workflow: ./delegate.yaml

inputs: { session: fixer, task: fix the lint errors }

mocks:
  send: { outcome: sent, job: fixer.1.a, created: true, attach: tmux attach -t fixer }
  wait: { outcome: done, answer: Fixed three., screen: "● Fixed three." }

cases:
  - name: waits for the task that it sent, and reports the answer
    expect:
      - given.send.prompt == "fix the lint errors"
      - given.wait.job == "fixer.1.a"
      - outputs.outcome == "done"
      - reports.text.trim() == "Fixed three."

  - name: trusts no folder unless told to
    expect:
      - given.send.trust_folder == false

  - name: does not wait with --no-wait
    inputs: { wait: false, runner: codex }
    expect:
      - given.send.runner == "codex"
      - statuses.wait == "skipped"
      - outputs.outcome == "sent" && outputs.answer == null

  - name: shows the screen of a dialog at the start
    mocks:
      send: { status: error, error: { code: dialog, message: It asks. }, outcome: dialog, screen: Trust this folder? }
    expect:
      - status == "error"
      - outputs.outcome == "dialog" && outputs.screen == "Trust this folder?"

  - name: fails when the turn does
    mocks:
      wait: { status: failed, outcome: failed }
    expect:
      - status == "failed" && outputs.outcome == "failed"
      - reports.text.contains("tmux attach -t fixer")

workflow: ./send.yaml

inputs: { agent: adam }

mocks:
  thread: { open: true }
  reply: { text: Hello. }

cases:
  - name: gives the agent the text as it is, and reports the reply
    inputs: { text: "Say {{hello}}." }
    expect:
      - given.reply.agent == "adam"
      - given.reply.prompt.size() == 14
      - outputs.reply == "Hello."
      - reports.text == "Hello."

  - name: an agent's message carries its name
    inputs: { text: Hello? }
    mocks:
      thread: { from: emma, open: true }
    expect:
      - given.reply.from == "emma"
      - outputs.from == "emma"

  - name: a refused message reaches no model
    inputs: { text: Hello? }
    mocks:
      thread: { status: error, error: { code: thread_closed, message: It was closed. } }
    expect:
      - error.code == "thread_closed"
      - statuses.reply == "pending"

  - name: closing reaches no model
    inputs: { action: close }
    mocks:
      thread: { open: false }
    expect:
      - statuses.reply == "skipped"
      - reports.text == "The thread with adam is closed."

  - name: reopening delivers its text
    inputs: { action: reopen, text: One more thing. }
    expect:
      - given.thread.action == "reopen"
      - given.reply.prompt == "One more thing."

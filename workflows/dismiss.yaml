name: dismiss
description: Keep a review's finding out of later rounds.

inputs:
  finding: {description: "The finding's id, as the report gives it."}
  reason: {description: Why it is not to be reported. Later reviewers are told.}

steps:
  - id: dismiss
    uses: review.dismiss
    with:
      finding: "{{inputs.finding}}"
      reason: "{{inputs.reason}}"

outputs:
  id: steps.dismiss.id
  title: steps.dismiss.title
  file: steps.dismiss.file

reports:
  text: |
    Dismissed {{steps.dismiss.id}}: {{steps.dismiss.title}}
    Commit {{steps.dismiss.file}} to share that with your team and with CI.

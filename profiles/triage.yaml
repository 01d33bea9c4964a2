description: The facts of an issue, the case for it, the case against it and its cost, for a maintainer to weigh
model: claude/opus:high
agents:
  - {name: facts, lenses: [grounding, precedent]}
  - {name: thesis, lenses: [thesis]}
  - {name: antithesis, lenses: [antithesis]}
  - {name: cost, lenses: [cost], model: "codex:high"}
stages:
  synthesize: false # Opposite arguments often cite the same lines, and must stay apart.
instructions: |
  The result is a set of arguments for a maintainer, who makes the decision. An argument stands or falls by its facts, not
  by the side that it supports.

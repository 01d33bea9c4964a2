description: A plan, design or specification, checked against the code and against itself
model: claude/opus:high
agents:
  - {name: facts, lenses: [grounding, precedent]}
  - {name: design, lenses: [impl, architecture]}
  - {name: adversarial, lenses: [adversarial, security], model: "codex:high"}
instructions: |
  What counts is a fault that would survive into the work: a false premise, a goal that no step achieves, steps in an
  order that cannot run, two passages that disagree, a sentence that two readers would build differently, and a step that
  can be neither checked nor undone. A fault is critical if the work would have to be thrown away or would do damage, and
  major if a part of it would have to be redone.

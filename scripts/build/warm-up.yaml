# A little of everything that most runs do, so that its code is in the cache.
inputs:
  word: {default: warm}
steps:
  - id: each
    for_each: "[inputs.word]"
    if: size(item) > 0
    run: echo {{item}} {{#if inputs.word}}up{{/if}}
outputs:
  said: steps.each.items[0].stdout

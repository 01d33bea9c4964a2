steps:
  - run: echo note: done

on: push
jobs:
  build:
    steps:
      - uses: actions/checkout@v4

# Reviews each push to a pull request. Save it as .github/workflows/review.yml.
name: review

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - run: npm install --global @anthropic-ai/claude-code

      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false

      - uses: OWNER/flow@COMMIT # Where you keep flow, at a commit that you trust.
        with:
          # A fork's job gets no secrets, and so only the checks that need no model.
          profile: ${{ secrets.ANTHROPIC_API_KEY == '' && 'static' || '' }}
          fail-on: major
          args: |
            --budget-usd=10
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

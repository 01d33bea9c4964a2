# Reviews each push to a merge request. Add this job to .gitlab-ci.yml, and set three CI/CD variables:
# ANTHROPIC_API_KEY (masked), FLOW_REPOSITORY (where you keep flow) and FLOW_COMMIT (one that you trust).
review:
  image: node:24
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - git clone --quiet "$FLOW_REPOSITORY" /opt/flow
    - (cd /opt/flow && git checkout --quiet "$FLOW_COMMIT" && npm ci && npm run build && npm link)
    - npm install --global @anthropic-ai/claude-code
  script:
    # GitLab caches only what is in the checkout, and flow's own state must not be.
    - export FLOW_STATE_DIR="$(mktemp -d)"
    - if [ -f .flow-rounds.tar ]; then tar -xf .flow-rounds.tar -C "$FLOW_STATE_DIR" --wildcards 'projects/*/state'; fi
    - >
      flow run review --config-from "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      --subject "$CI_MERGE_REQUEST_DIFF_BASE_SHA...${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      --task "mr-$CI_MERGE_REQUEST_IID" --fail-on major --budget-usd 10
      --format text --report markdown=review.md --report json=review.json || code=$?
    - (cd "$FLOW_STATE_DIR" && tar -cf "$CI_PROJECT_DIR/.flow-rounds.tar" projects/*/state) || true
    - exit "${code:-0}"
  cache:
    key: review-$CI_MERGE_REQUEST_IID
    paths: [.flow-rounds.tar]
    when: always
  artifacts:
    expose_as: Review
    paths: [review.md, review.json]
    when: always

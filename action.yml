name: flow review
description: Review a pull request with a panel of coding agents.
branding: {icon: eye, color: blue}

inputs:
  subject:
    description: What to review. PR is this job's pull request.
    default: PR
  profile:
    description: Who reviews. By default, what the project's config says, or else `auto`.
    default: ""
  fail-on:
    description: The least severity that fails the step (minor, major, critical or never).
    default: ""
  post:
    description: Post one review on the pull request. By default, wherever a pull request's token can write.
    default: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}
  args:
    description: More flags for `flow run review`, one on each line, such as `--exclude=vendor/`.
    default: ""
  config-from:
    description: The commit whose .flow/ is trusted, or `none`. By default, the base.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.sha }}
  github-token:
    description: Reads the pull request, and posts on it.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: 0 if the review passed, 1 for findings, 2 if there is no answer.
    value: ${{ steps.review.outputs.exit-code }}
  result:
    description: The file that holds the result as JSON.
    value: ${{ steps.review.outputs.result }}
  sarif:
    description: The file that holds the SARIF report. Empty unless the exit code is 0 or 1.
    value: ${{ steps.review.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Install flow
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run --silent build

    - name: Name this series of rounds
      id: series
      shell: bash
      env:
        SERIES: ${{ github.event.pull_request.number || github.event.issue.number }} ${{ inputs.subject }} ${{ inputs.args }}
      run: |
        name=flow-review-$(echo "$SERIES" | git hash-object --stdin)
        echo "name=$name" >> "$GITHUB_OUTPUT"
        echo "state=$RUNNER_TEMP/$name" >> "$GITHUB_OUTPUT"

    # The cache holds the rounds' findings. The runs beside them, with their prompts and code, stay out of it.
    - name: Restore the earlier rounds
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.series.outputs.state }}/projects/*/state
        key: ${{ steps.series.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.series.outputs.name }}-

    - name: Review
      id: review
      shell: bash
      env:
        FLOW_STATE_DIR: ${{ steps.series.outputs.state }}
        GH_TOKEN: ${{ inputs.github-token }}
        GH_ENTERPRISE_TOKEN: ${{ inputs.github-token }}
        REVIEW_SUBJECT: ${{ inputs.subject }}
        REVIEW_PROFILE: ${{ inputs.profile }}
        REVIEW_FAIL_ON: ${{ inputs.fail-on }}
        REVIEW_POST: ${{ inputs.post }}
        REVIEW_ARGS: ${{ inputs.args }}
        REVIEW_CONFIG_FROM: ${{ inputs.config-from }}
      run: bash "$GITHUB_ACTION_PATH/action.sh"

    - name: Keep this round
      if: always() && steps.review.outputs.result
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.series.outputs.state }}/projects/*/state
        key: ${{ steps.series.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}

#!/usr/bin/env bash
# The review step of action.yml, which passes its inputs as REVIEW_* variables.
set -euo pipefail
export GH_HOST=${GITHUB_SERVER_URL#*://}

# A checkout of one commit lacks the base, whose .flow/ is the one to trust. If this fails, flow says what is missing.
if [ "$REVIEW_CONFIG_FROM" != none ] && ! git cat-file -e "$REVIEW_CONFIG_FROM^{commit}" 2>/dev/null; then
  git -c 'credential.helper=!gh auth git-credential' fetch --quiet --no-tags --depth=1 origin "$REVIEW_CONFIG_FROM" || true
fi

flags=(--subject="$REVIEW_SUBJECT")
if [ "$REVIEW_POST" = true ]; then flags+=(--post); else flags+=(--no-post); fi
if [ -n "$REVIEW_PROFILE" ]; then flags+=(--profile="$REVIEW_PROFILE"); fi
if [ -n "$REVIEW_FAIL_ON" ]; then flags+=(--fail-on="$REVIEW_FAIL_ON"); fi
while read -r flag value; do
  case $flag in
    "") ;;
    *=*) flags+=("$flag${value:+ $value}") ;;
    *) flags+=("$flag${value:+=$value}") ;;
  esac
done <<<"$REVIEW_ARGS"

out=$(mktemp -d "$RUNNER_TEMP/flow-reports.XXXXXX")
code=0
node "$GITHUB_ACTION_PATH/dist/flow.cjs" run --config-from "$REVIEW_CONFIG_FROM" --format text \
  --report "json=$out/result.json" --report "markdown=$out/summary.md" \
  --report "sarif=$out/review.sarif" --report "github=$out/annotations.txt" \
  review "${flags[@]}" || code=$?

echo "exit-code=$code" >>"$GITHUB_OUTPUT"
if [ -f "$out/result.json" ]; then echo "result=$out/result.json" >>"$GITHUB_OUTPUT"; fi
# Uploading the empty report of a review that did not finish would close every alert.
if [ "$code" -le 1 ]; then echo "sarif=$out/review.sarif" >>"$GITHUB_OUTPUT"; fi
if [ -f "$out/annotations.txt" ]; then cat "$out/annotations.txt"; fi
{
  if [ "$code" -gt 1 ]; then printf '**The review ended in an error. The log of this step has the cause.**\n\n'; fi
  if [ -f "$out/summary.md" ]; then cat "$out/summary.md"; fi
} >>"$GITHUB_STEP_SUMMARY"
exit "$code"

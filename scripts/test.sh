#!/bin/sh
# Installs what the tests need, builds flow and runs them. Arguments go to vitest.
set -eu
cd "$(dirname "$0")/.."

for folder in . test/programs; do
  (cd "$folder" && { npm ls --depth=0 >/dev/null 2>&1 || [ -L node_modules ] || npm ci; })
done
node scripts/build.mjs

# Real agent CLIs run in these tests. Where the system allows it, they get no network but loopback.
PATH="$PATH:/usr/sbin:/sbin"
for isolate in "unshare --net" "unshare --net --map-root-user"; do
  if $isolate ip link set lo up 2>/dev/null; then
    exec $isolate sh -c 'ip link set lo up && exec node_modules/.bin/vitest run "$@"' sh "$@"
  fi
done
exec node_modules/.bin/vitest run "$@"

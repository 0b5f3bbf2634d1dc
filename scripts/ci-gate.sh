#!/bin/sh
# Gates the reference service in CI. Only what a busy runner cannot cause fails the build: a broken stock invariant,
# errors at a light load, or latency a hundred times the usual. Inconclusive evidence is reported, and passes.
set -eu
cd "$(dirname "$0")/.."

out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
stampede() { node dist/stampede.js "$@"; }

# The verdicts of single runs (1 and 3) are left to the gate, which judges the set.
stampede run scripts/ci-gate.yaml --driver node --repeat 3 --out "$out" >/dev/null || [ $? -ne 2 ]

status=0
stampede gate "$out" --config scripts/ci-gate.yaml ${GITHUB_STEP_SUMMARY:+--markdown "$GITHUB_STEP_SUMMARY"} || status=$?
if [ "$status" -eq 3 ]; then
  echo 'The gate was inconclusive, which does not fail the build.' >&2
  exit 0
fi
exit "$status"

#!/usr/bin/env bash
# Measures this checkout of the main branch, adds it to the history in $PERFSTREAM_DB, and draws
# that history.
set -euo pipefail
perf=$(dirname "$0")
out="perf-results"
rm -rf "$out"
mkdir "$out"

# Through a file, so that a run that broke off is never stored as a baseline.
"$perf/measure.sh" >"$out/run.subunit"
status=0
perfstream-record --quiet "$out/run.subunit" || status=$?
perfstream-table --exit-zero "$out/run.subunit" || status=2

perfstream-history --last 200 ${DEVICE:+--label "device=$DEVICE"} |
  perfstream-report --exit-zero --policy "$perf/policy.toml" --output "$out/report"
exit "$status"

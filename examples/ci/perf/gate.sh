#!/usr/bin/env bash
# Measures this checkout and judges it against the history in $PERFSTREAM_DB.
# Status: 0 passed, 1 failed, 2 could not tell, 3 passed with warnings.
set -euo pipefail
trap 'exit 2' ERR
perf=$(dirname "$0")
out="perf-results"
rm -rf "$out"
mkdir "$out"

# Whatever goes wrong, the reports are written first, since they say what it was.
measured=0 status=0
"$perf/measure.sh" >"$out/run.subunit" || measured=$?
perfstream-check --policy "$perf/policy.toml" --warn-status 3 \
  "$out/run.subunit" >"$out/checked.subunit" || status=$?

perfstream-table --exit-zero --format junit "$out/checked.subunit" >"$out/junit.xml" || status=2
perfstream-report --exit-zero --output "$out/report" "$out/checked.subunit" || status=2
perfstream-table --exit-zero "$out/checked.subunit" || status=2
if ((measured != 0)); then
  echo "$perf/measure.sh ended with status $measured" >&2
  exit 2
fi
exit "$status"

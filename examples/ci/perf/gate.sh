#!/usr/bin/env bash
# Measures this checkout and judges it against the history in $PERFSTREAM_DB. While the verdict is
# unsure it measures again, twice at most.
# Status: 0 passed, 1 failed, 2 could not tell, 3 passed with warnings.
set -euo pipefail
trap 'exit 2' ERR
perf=$(dirname "$0")
out="perf-results"
rm -rf "$out"
mkdir "$out"

unsure=4
measured=0

# Judges all the runs so far together.
check() {
  status=0
  perfstream-check --policy "$perf/policy.toml" --warn-status 3 "$@" \
    "$out/run.subunit" >"$out/checked.subunit" || status=$?
}

# Whatever goes wrong, the reports are written first, since they say what it was.
"$perf/measure.sh" >"$out/run.subunit" || measured=$?
for attempt in 1 2; do
  check --unsure-status "$unsure"
  ((status == unsure && measured == 0)) || break
  echo "Measuring again ($attempt of 2), since these look worse but are not certain:" >&2
  perfstream-select --verdict unsure "$out/checked.subunit" | perfstream-table --exit-zero >&2 || true
  "$perf/measure.sh" "$out/checked.subunit" >>"$out/run.subunit" || measured=$?
done
# What is still unsure gets the verdict that the policy gives it.
if ((status == unsure)); then check; fi
if perfstream-explain --policy "$perf/policy.toml" "$out/checked.subunit" >"$out/explained"; then
  mv "$out/explained" "$out/checked.subunit"
fi

perfstream-table --exit-zero --format junit "$out/checked.subunit" >"$out/junit.xml" || status=2
perfstream-report --exit-zero --output "$out/report" "$out/checked.subunit" || status=2
perfstream-table --exit-zero "$out/checked.subunit" || status=2
if ((measured != 0)); then
  echo "$perf/measure.sh ended with status $measured" >&2
  exit 2
fi
exit "$status"

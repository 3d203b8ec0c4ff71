#!/usr/bin/env bash
# Builds a request and its base, lets them take turns, explains what failed, and comments if it may.
# It needs no store. The arguments are perfstream-compare's, and so is the status.
set -euo pipefail
trap 'exit 2' ERR
out="perf-results"
rm -rf "$out"
mkdir "$out"
echo '*' >"$out/.gitignore"

if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
  git fetch --quiet --unshallow origin "$(git rev-parse HEAD)"
fi
base=${PERF_BASE:-${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}}
if [[ -z $base ]]; then
  target=${GITHUB_BASE_REF:-${CHANGE_TARGET:-${CI_DEFAULT_BRANCH:-main}}}
  base=origin/$target
  # Against a stale base, main's later gains would hide a regression. Jenkins has just fetched a
  # request's target itself, with credentials that this script lacks.
  [[ -n ${CHANGE_TARGET:-} ]] || git fetch --quiet origin "+refs/heads/$target:refs/remotes/$base"
fi

status=0
env -u GITHUB_TOKEN -u GITLAB_TOKEN \
  perfstream-compare --base "$base" --budget 600 --output "$out/checked.subunit" "$@" || status=$?
[[ -e $out/checked.subunit ]]

comment() {
  env -u GITHUB_STEP_SUMMARY -u PERFSTREAM_DB perfstream-comment --exit-zero "$@" "$out/checked.subunit"
}
perfstream-table --exit-zero --format junit "$out/checked.subunit" >"$out/junit.xml" || status=2
perfstream-report --exit-zero --output "$out/report" "$out/checked.subunit" || status=2
comment --dry-run >>"${GITHUB_STEP_SUMMARY:-$out/summary.md}" 2>/dev/null || status=2
comment --if-possible ${PERF_REPORT_URL:+--report-url "$PERF_REPORT_URL"} >/dev/null || status=2
exit "$status"

#!/bin/sh
# The gate catches a real slowdown: the candidate is the same glmark2 on a larger surface.
set -eu

# The demo brings its own display, so that it works anywhere and opens no windows.
if [ -z "${DEMO_HAS_DISPLAY:-}" ]; then
  DEMO_HAS_DISPLAY=1 exec xvfb-run --auto-servernum --server-args='-screen 0 1280x1024x24' "$0" "$@"
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure SIDE SIZE: one more run of that side.
measure() {
  glmark2-es2 --size "$2" -b :duration=0.4 -b build:use-vbo=true -b texture -b shading:shading=phong |
    glmark2-to-subunit --expect 3 | perfstream-label --host >>"$work/$1.subunit"
}

# The sides take turns, because machines drift.
for round in 1 2 3 4 5; do
  echo "Round $round of 5: the baseline at 400x300, the candidate at 1200x900" >&2
  measure baseline 400x300
  measure candidate 1200x900
done

status=0
perfstream-select --metric fps "$work/candidate.subunit" |
  perfstream-check --baseline "$work/baseline.subunit" |
  perfstream-table || status=$?

if [ "$status" -ne 1 ]; then
  echo "The gate should have failed with status 1, but gave $status." >&2
  exit 1
fi
echo
echo "The gate caught the slowdown, and its status 1 would have stopped the merge."

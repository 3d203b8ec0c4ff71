#!/bin/sh
# Runs the benchmark under CTest with its schedule and without, and gates the second on the first.
# Works in the current directory, and ends with the gate's status.
set -eu

cmake -S "$(dirname "$0")" -B blur-build >/dev/null
cmake --build blur-build >/dev/null

# measure [NAME=VALUE...]: one run, as a stream. A failed test travels in it.
measure() {
  env PERFSTREAM_REPORT=ctest PERFSTREAM_LABELS=halide=14 "$@" \
    ctest --test-dir blur-build -T Test >/dev/null || true
  ctest-to-subunit blur-build/Testing
}

: >main.subunit
: >change.subunit
for _ in 1 2 3 4 5; do
  measure >>main.subunit
  measure DROP_SCHEDULE=1 >>change.subunit
done
perfstream-check --baseline main.subunit change.subunit | perfstream-table

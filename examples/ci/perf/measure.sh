#!/usr/bin/env bash
# Writes this checkout's results as a stream. This is the one script to adapt: build here, with
# the output sent to standard error, and run your benchmarks through their adapter.
set -euo pipefail

# Separate runs, not the samples within one, tell the gate how noisy a test is.
for _ in 1 2 3 4 5; do
  PERFSTREAM_REPORT=stdout ./benchmark | json-to-subunit
done | perfstream-label --git --host ${DEVICE:+"device=$DEVICE"}

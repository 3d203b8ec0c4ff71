#!/usr/bin/env bash
# Writes this checkout's results as a stream. This is the one script to adapt: build here, with
# the output sent to standard error, and run your benchmarks through their adapter.
#
# When gate.sh measures again, $1 is the checked stream. Running everything again tells the gate
# most, since the other tests show how fast the machine is. A long suite can repeat only what is unsure:
#   perfstream-run perf/suite.toml ${1:+--again "$1"} | perfstream-label --git
set -euo pipefail

# Separate runs, not the samples within one, tell the gate how noisy a test is.
for _ in 1 2 3 4 5; do
  PERFSTREAM_REPORT=stdout ./benchmark | json-to-subunit
done | perfstream-label --git --host ${DEVICE:+"device=$DEVICE"}

#!/usr/bin/env bash
# Runs glmark2 on Mir $RUNS times (5), and writes the results, labelled with the device.
#
#   measure.sh desktop                       here, on a server of its own
#   measure.sh n4 adb -s SERIAL shell        on the server that a phone runs
#   measure.sh n7 ssh phablet@n7
set -euo pipefail
here=$(dirname "$0")
device=${1:?usage: measure.sh DEVICE [COMMAND THAT RUNS ITS ARGUMENTS THERE...]}
shift

mapfile -t scenes <"$here/scenes.txt"
for ((run = 0; run < ${RUNS:-5}; run++)); do
  if (($# == 0)); then
    perfstream-scenario "$here/glmark2.toml"
  else
    # Nothing watches that server, so count the scenes: glmark2 hides that it lost some.
    "$@" glmark2-es2-wayland --fullscreen "${scenes[@]/#/--benchmark=}" </dev/null |
      glmark2-to-subunit --expect "${#scenes[@]}"
  fi
done | perfstream-label "device=$device"

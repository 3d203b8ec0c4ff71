#!/usr/bin/env bash
# Runs clang-tidy on one source, unless it has passed with the same text, headers and checks.
set -euo pipefail

# Prints FILE and the project's headers that it reaches.
declare -A seen
reach() {
  local name candidate
  [[ -z ${seen[$1]:-} ]] || return 0
  seen[$1]=1
  echo "$1"
  while read -r name; do
    for candidate in "libperfstream/$name" "libperfstream/include/$name" "${1%/*}/$name"; do
      if [[ -f $candidate ]]; then reach "$candidate"; fi
    done
  done < <(sed -n 's/^#include ["<]\(.*\.h\)[">].*/\1/p' "$1" |
    sed 's|^perfstream.pb.h$|model/perfstream.proto|')
}

mapfile -t inputs < <(reach "$1")
passed=${XDG_CACHE_HOME:-$HOME/.cache}/perfstream/tidy
key=$(sha256sum .clang-tidy "$(command -v clang-tidy)" "${inputs[@]}" | sha256sum)
key=${key%% *}
[[ ! -e $passed/$key ]] || exit 0

# The compile commands are GCC's, with warnings that Clang does not know.
if ! report=$(clang-tidy -p build --quiet --extra-arg=-Wno-unknown-warning-option "$1" 2>&1); then
  grep -v ' generated\.$' <<<"$report"
  exit 1
fi
mkdir -p "$passed"
touch "$passed/$key"

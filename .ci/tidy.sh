#!/usr/bin/env bash
# tidy.sh SOURCE...: runs clang-tidy on the units that the sources are compiled in, except those that
# have passed with the same text, headers and checks.
set -euo pipefail

# Prints the generated file that includes SOURCE with the rest of its folder, or else SOURCE.
unit_of() {
  local units
  mapfile -t units < <(sed -n 's|^ *"file": "\(.*/Unity/.*\)",\?$|\1|p' build/compile_commands.json)
  grep -lF "\"$PWD/$1\"" /dev/null "${units[@]}" || echo "$1"
}

# Prints FILE and the project's files that it reaches.
declare -A seen
reach() {
  local name candidate
  [[ -z ${seen[$1]:-} ]] || return 0
  seen[$1]=1
  [[ $1 == */Unity/* ]] || echo "$1"
  while read -r name; do
    for candidate in "${name#"$PWD"/}" "libperfstream/$name" "libperfstream/include/$name" \
      "${1%/*}/$name"; do
      if [[ -f $candidate ]]; then reach "$candidate"; fi
    done
  done < <(sed -n 's/^#include ["<]\(.*\.\(h\|cpp\)\)[">].*/\1/p' "$1" | sed 's/\.pb\.h$/.proto/')
}

if [[ $1 != --unit ]]; then
  for source in "$@"; do unit_of "$source"; done | awk '!seen[$0]++' |
    xargs -d '\n' -n 1 -P "$(nproc)" "$0" --unit
  exit
fi

mapfile -t inputs < <(reach "$2")
passed=${XDG_CACHE_HOME:-$HOME/.cache}/perfstream/tidy
key=$(sha256sum .clang-tidy "$(command -v clang-tidy)" "${inputs[@]}" | sha256sum)
key=${key%% *}
[[ ! -e $passed/$key ]] || exit 0

# The compile commands are GCC's, with warnings that Clang does not know.
if ! report=$(clang-tidy -p build --quiet --extra-arg=-Wno-unknown-warning-option "$2" 2>&1); then
  grep -v ' generated\.$' <<<"$report"
  exit 1
fi
mkdir -p "$passed"
touch "$passed/$key"

#!/usr/bin/env bash
# install.sh PREFIX: builds this copy of perfstream into PREFIX, on Debian or Ubuntu, unless a cache
# has left the same build there. install.sh --key prints a name for such a cache.
set -euo pipefail
source=$(cd "$(dirname "$0")/../../.." && pwd)

key=$(cd "$source" && find CMakeLists.txt adapters filters libperfstream /etc/os-release -xtype f -print0 |
  LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
key=$(uname -m)-${key:0:16}
if [[ $1 == --key ]]; then
  echo "$key"
  exit
fi

# The libraries are needed whether or not the programs are cached.
sudo=()
((EUID == 0)) || sudo=(sudo)
read -rd '' -a packages < <(sed 's/#.*//' "$source"/.ci/packages/build{,-harness,-http}.txt) || true
"${sudo[@]}" apt-get update -qq
"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y -qq --no-install-recommends "${packages[@]}" valgrind >/dev/null

[[ $(cat "$1/key" 2>/dev/null) != "$key" ]] || exit 0
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cmake -S "$source" -B "$build" -G Ninja --log-level=WARNING
cmake --build "$build" --parallel "$(nproc)"
cmake --install "$build" --prefix "$1" --strip >/dev/null
echo '*' >"$1/.gitignore"
echo "$key" >"$1/key"

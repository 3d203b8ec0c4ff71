#!/usr/bin/env bash
# Checks the jobs in examples/ci that are not shell. Debian has no actionlint, so it comes from
# conda-forge unless it is on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

/usr/bin/python3 -m flake8 examples/ci/master.cfg
/usr/bin/python3 -m mypy --strict --ignore-missing-imports --no-error-summary \
  --cache-dir build/mypy examples/ci/master.cfg

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/perfstream/actionlint
PATH=$PATH:$prefix/bin
if ! command -v actionlint >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "lint: the GitHub workflow is not checked: install actionlint or micromamba" >&2
    [[ -z ${CI:-} ]]
    exit
  fi
  echo "lint: installing actionlint in $prefix" >&2
  micromamba create --yes --quiet --prefix "$prefix" -c conda-forge actionlint
fi
actionlint examples/ci/github-actions.yml examples/ci/hosted/github.yml

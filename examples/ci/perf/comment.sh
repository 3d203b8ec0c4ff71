#!/usr/bin/env bash
# Judges the results of all bots, each against the request's base on that bot, and posts one comment.
# A fork's job, or one without a request, prints it instead.
# usage: comment.sh FILE...
set -euo pipefail
policy=$(dirname "$0")/policy.toml

perfstream-import "$@" | perfstream-check --policy "$policy" --exit-zero |
  perfstream-explain --policy "$policy" | perfstream-comment --if-possible

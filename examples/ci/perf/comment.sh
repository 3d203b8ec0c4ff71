#!/usr/bin/env bash
# Judges the streams of all bots, each against the latest main on that bot, and posts one comment.
# usage: comment.sh STREAM...
set -euo pipefail

perfstream-check --policy "$(dirname "$0")/policy.toml" \
  --against latest --exit-zero "$@" | perfstream-comment

#!/usr/bin/env bash
# Checks the types and the style of the pages' JavaScript.
set -euo pipefail
cd "$(dirname "$0")/../libperfstream/web"
# Debian's eslint needs Debian's modules, which another Node.js would not look for.
export PATH=/usr/bin:$PATH NODE_PATH=/usr/share/nodejs

tsc --project tsconfig.json
eslint --format unix --max-warnings 0 assets

#!/usr/bin/env bash
# run.sh NAME [ARGUMENT...] runs tools/NAME.ts. Node 18 does not read TypeScript, so esbuild strips the types.
set -euo pipefail
tools=$(dirname "${BASH_SOURCE[0]}")
"$tools/../node_modules/.bin/esbuild" --log-level=error "$tools/$1.ts" | node --input-type=module - "${@:2}"

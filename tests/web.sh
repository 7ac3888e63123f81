#!/usr/bin/env bash
# Builds the page, and drives it in Chromium. Arguments go to `node --test`. CHROMIUM may name the browser.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh golly
[[ -v CHROMIUM ]] || scripts/install.sh chromium
command -v npm >/dev/null || scripts/install.sh nodejs npm
bindings/web/build.sh
cd bindings/web
npm ci --no-audit --no-fund --silent
node --test --test-reporter=spec --test-concurrency=2 "$@" tests/*.test.js

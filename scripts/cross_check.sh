#!/usr/bin/env bash
# Type-checks vastlife and its tests for Windows and macOS, and lints what only a browser runs.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
# shellcheck source=scripts/toolchain.sh
source scripts/toolchain.sh "${targets[@]}" wasm32-unknown-unknown
# Lua is C, which would need each system's own compiler. The code that calls it is the same on all of them.
RUSTFLAGS="-D warnings" cargo check --locked --no-default-features --features window --all-targets --target-dir target/cross "${targets[@]/#/--target=}"
cargo clippy --locked --target-dir target/cross --package vastlife-web --target wasm32-unknown-unknown -- -D warnings

#!/usr/bin/env bash
# Builds the page, as a static site in target/web.
set -euo pipefail
cd "$(dirname "$0")/../.."

target=wasm32-unknown-unknown
# shellcheck source=scripts/toolchain.sh
source scripts/toolchain.sh $target
# Vectors, and a stack as deep as the desktop's session has.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128 -C link-arg=-zstack-size=16777216"
cargo build --locked --target-dir target/cross --package vastlife-web --target $target --profile web

draft=target/web.draft
rm -rf $draft
cp -r bindings/web/site $draft
cargo run --locked --target-dir target/cross --package vastlife-bindgen -- target/cross/$target/web/vastlife_web.wasm $draft
rm -rf target/web
mv $draft target/web
echo "The site is in target/web."

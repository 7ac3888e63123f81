#!/usr/bin/env bash
# Type-checks vastlife and its tests for Windows and macOS. Their standard libraries come from conda-forge if there is
# micromamba, and otherwise from rustup.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
if command -v micromamba >/dev/null; then
    toolchain=$PWD/target/cross-rust
    [[ -x $toolchain/bin/cargo ]] ||
        micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge rust=1.96 "${targets[@]/#/rust-std-}"
    PATH=$toolchain/bin:$PATH
else
    rustup target add "${targets[@]}"
fi
RUSTFLAGS="-D warnings" cargo check --locked --all-targets --target-dir target/cross "${targets[@]/#/--target=}"

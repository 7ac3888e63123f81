#!/usr/bin/env bash
# `source scripts/toolchain.sh TARGET…` makes `cargo` one that can build for those targets. Their standard libraries come
# from conda-forge if there is micromamba, and otherwise from rustup.

if command -v micromamba >/dev/null; then
    toolchain=$PWD/target/cross-rust
    for wanted in "$@"; do
        [[ -d $toolchain/lib/rustlib/$wanted ]] && continue
        [[ -d $toolchain ]] && verb=install || verb=create
        micromamba "$verb" --yes --quiet --prefix "$toolchain" --channel conda-forge rust=1.96 "${@/#/rust-std-}"
    done
    PATH=$toolchain/bin:$PATH
else
    rustup target add "$@"
fi

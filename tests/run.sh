#!/usr/bin/env bash
# Installs what the tests need, if it is missing, and runs them all. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

# lavapipe and Mesa's GL; a display and the tools that drive it; Golly; GNU parallel.
scripts/install.sh mesa-vulkan-drivers libvulkan1 libegl1 libegl-mesa0 libgl1-mesa-dri libgles2 \
    xvfb xdotool x11-apps xclip libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 golly parallel

# Tuning results and settings of the tests' own.
VASTLIFE_HOME=$(mktemp -d)
trap 'rm -rf "$VASTLIFE_HOME"' EXIT
export VASTLIFE_HOME XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-$VASTLIFE_HOME}"
cargo test --locked --no-fail-fast "$@"

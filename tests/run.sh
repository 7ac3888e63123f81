#!/usr/bin/env bash
# Installs what the tests need, if it is missing, and runs them all. With arguments it runs only `cargo test`, on them.
set -euo pipefail
cd "$(dirname "$0")/.."

# lavapipe and Mesa's GL; a display and the tools that drive it; Golly; GNU parallel and time; MPI, and what builds on it.
scripts/install.sh mesa-vulkan-drivers libvulkan1 libegl1 libegl-mesa0 libgl1-mesa-dri libgles2 \
    xvfb xdotool x11-apps xclip libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 golly parallel time \
    libopenmpi-dev openmpi-bin libclang-dev

# Tuning results and settings of the tests' own.
VASTLIFE_HOME=$(mktemp -d)
trap 'rm -rf "$VASTLIFE_HOME"' EXIT
export VASTLIFE_HOME XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-$VASTLIFE_HOME}"
# Most of the tests' time goes on compiling shaders that then run for a moment, so Mesa is told not to optimise them.
export GALLIVM_PERF=nopt
# Some tests mostly wait for a window, so there are more at once than there are cores.
export RUST_TEST_THREADS=${RUST_TEST_THREADS:-$(($(getconf _NPROCESSORS_ONLN) + 1))}
if (($#)); then
    cargo test --locked --no-fail-fast "$@"
    exit
fi

# Much of the page's build has work for one core only, so it is done while the tests run.
cargo test --locked --no-run
CARGO_TERM_QUIET=true bindings/web/build.sh &
page=$!
status=0
cargo test --locked --no-fail-fast || status=$?
wait $page
((status == 0)) || exit $status
cargo test --locked --features mpi --test command ranks::
tests/python.sh
tests/web.sh

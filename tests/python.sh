#!/usr/bin/env bash
# Builds the Python module into an environment of its own, and runs its tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install.sh python3-venv mesa-vulkan-drivers libvulkan1
[[ -x target/python/bin/pip ]] || python3 -m venv target/python
PATH=$PWD/target/python/bin:$PATH
pip install --quiet --requirement bindings/python/tests/requirements.txt
MATURIN_PEP517_ARGS="--profile quick" pip install --quiet --no-build-isolation --no-deps --force-reinstall ./bindings/python

pytest --quiet -p no:cacheprovider bindings/python/tests "$@"

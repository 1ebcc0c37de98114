#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest: tests/run.sh -R store
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/setup.sh"

install_packages "${build_packages[@]}" libgtest-dev libgmock-dev python3-pytest python3-numpy python3-h5py
build -DBUILD_TESTING=ON -DPython3_EXECUTABLE="${PYTHON:-/usr/bin/python3}"
ctest --test-dir "$root/build" --output-on-failure --parallel 2 "$@"

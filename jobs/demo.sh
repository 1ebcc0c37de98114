#!/usr/bin/env bash
# Installs what is missing, builds, and runs the main job on a synthetic corpus under mpirun.
# Usage: [RANKS=2] jobs/demo.sh [OUT]
set -euo pipefail
# shellcheck source=cmake/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/setup.sh"

build -DBUILD_TESTING=OFF

# The demo should also run in a container, as root and on one core.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
mpirun --oversubscribe --bind-to none -n "${RANKS:-2}" \
  "$root/build/bin/decant" demo --out "${1:-$root/build/demo}"

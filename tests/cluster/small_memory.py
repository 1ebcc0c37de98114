"""Runs fit and project on synthetic stores several times larger than the memory they may have.

    python3 tests/cluster/small_memory.py [--limit MIB] [--times 2 4 8] [--folder DIR]

The limit is on the process's data (RLIMIT_DATA). It does not cover the page cache, so each store is
dropped from that before each run, and comes from the disk.
"""

import argparse
import os
import resource
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from rig import decant, planted, read, row, sine

DIMENSION = 768
K = 10


def write_repeated(path, features, blocks, repeats):
    with h5py.File(path, "w") as file:
        file["labels/scene"] = np.tile(np.unique(blocks, return_inverse=True)[1], repeats)
        dataset = file.create_dataset("features", (repeats * len(features), DIMENSION), np.float32)
        for start in range(0, len(dataset), len(features)):
            dataset[start : start + len(features)] = features


def run_limited(limit, command, store, *words):
    """Returns wall and CPU seconds."""
    with open(store, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    cpu = -sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    start = time.perf_counter()
    decant(command, store, *words, "--force", prefix=["prlimit", f"--data={limit}"])
    wall = time.perf_counter() - start
    return wall, cpu + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=512, help="MiB")
    parser.add_argument("--times", type=int, nargs="+", default=[2, 4, 8])
    parser.add_argument("--folder", help="on a disk")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    limit = options.limit << 20
    features, blocks, common = planted(rows=[1000] * 10, dimension=DIMENSION, common=K, own=20)

    row("rows", "store, GB", "times the limit", "fit, s/GB (CPU)", "project, s/GB (CPU)")
    for times in options.times:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            store, basis, out = (Path(folder, f"{name}.h5") for name in ["store", "basis", "out"])
            repeats = times * limit // features.nbytes + 1
            write_repeated(store, features, blocks, repeats)
            fit = run_limited(limit, "fit", store, "--blocks", "scene", "--out", basis)
            project = run_limited(limit, "project", store, "--basis", basis, "--out", out)
            found = read(basis, "basis")
            assert sine(found, common) < 0.05
            with h5py.File(out) as file:
                last = file["features"][-len(features) :]
            assert np.allclose(last, features - features @ found @ found.T, atol=1e-4)
        size = repeats * features.nbytes / 1e9
        rates = [f"{wall / size:.2f} ({cpu / size:.2f})" for wall, cpu in [fit, project]]
        row(f"{repeats * len(features):,}", f"{size:.1f}", times, *rates)


if __name__ == "__main__":
    main()

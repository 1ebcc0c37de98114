"""Runs fit and project on synthetic stores several times larger than the memory they may have.

    python3 tests/cluster/small_memory.py [--limit MIB] [--rows N...] [--folder DIR]

The limit is on the process's data (RLIMIT_DATA). It does not cover the page cache, so each store is
dropped from that before each run, and comes from the disk. It needs GNU time.
"""

import argparse
import os
import tempfile
from pathlib import Path

import h5py
import numpy as np
from rig import decant, planted, read, row, sine

DIMENSION = 768
K = 10


def write_repeated(path, features, blocks, repeats):
    with h5py.File(path, "w") as file:
        file["labels/scene"] = np.tile(blocks, repeats).astype(h5py.string_dtype())
        dataset = file.create_dataset("features", (repeats * len(features), DIMENSION), np.float32)
        for start in range(0, len(dataset), len(features)):
            dataset[start : start + len(features)] = features


def run_limited(limit, command, store, *words):
    """Returns wall seconds, CPU seconds and the peak resident megabytes."""
    with open(store, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    usage = store.with_name("usage")
    prefix = ["time", "-o", usage, "-f", "%e %U %S %M", "prlimit", f"--data={limit}"]
    decant(command, store, *words, prefix=prefix)
    wall, user, system, kibibytes = map(float, usage.read_text().split())
    return wall, user + system, kibibytes * 1024 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=512, help="MiB")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000, 2_000_000])
    parser.add_argument("--folder", help="on a disk")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    limit = options.limit << 20
    features, blocks, common = planted(rows=[1000] * 10, dimension=DIMENSION, common=K, own=20)

    costs = [f"{command} {cost}" for command in ["fit", "project"] for cost in ["s", "CPU s", "MB"]]
    row("rows", "store, GB", "times the limit", *costs)
    for rows in options.rows:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            store, basis, out = (Path(folder, f"{name}.h5") for name in ["store", "basis", "out"])
            repeats = -(-rows // len(features))
            write_repeated(store, features, blocks, repeats)
            fit = run_limited(limit, "fit", store, "--blocks", "scene", "--out", basis)
            project = run_limited(limit, "project", store, "--basis", basis, "--out", out)
            found = read(basis, "basis")
            assert sine(found, common) < 0.05
            with h5py.File(out) as file:
                last = file["features"][-len(features) :]
            assert np.allclose(last, features - features @ found @ found.T, atol=1e-4)
        size = repeats * features.nbytes
        figures = [size / 1e9, size / limit, *fit, *project]
        row(f"{repeats * len(features):,}", *(f"{figure:.1f}" for figure in figures))


if __name__ == "__main__":
    main()

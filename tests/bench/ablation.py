"""What each part of robust is worth, from a two-level factorial design of 32 trainings.

    python tests/bench/ablation.py build/bin/decant a.h5 b.h5 --folder /tmp/ablation

The two stores of log-mels need test rows, and should not be those that results are reported on.
Each part is on in half the trainings, balanced against all others, so every effect rests on all 32.
Needs numpy, scipy and h5py.
"""

import argparse
import csv
import shutil
from pathlib import Path

import h5py
import numpy as np
from cobec import run
from scipy.linalg import hadamard

INGREDIENTS = ["muon", "response", "noise", "relaxation"]
OPTIONS = {"spec-augment": 0.1, "mixup": 0.2, "alignment": 1}
PROJECTIONS = ["none", "k = 4", "k = 12", "k = 12, before augmenting"]
# Columns of the Hadamard matrix: one for each part, and then one for the store. None is the
# product of two others. Columns 1 and 2 choose the projection.
COLUMNS = [4, 8, 16, 7, 11, 13, 14, 19]


def projected_inputs(decant, store, folder):
    """The input of train for each of PROJECTIONS."""
    bases = [folder / f"{store.stem}-k{k}.h5" for k in (4, 12)]
    for k, basis in zip((4, 12), bases, strict=True):
        run(decant, "fit", store, "--blocks", "scene", "-k", k, "--out", basis)
    projected, early = (folder / f"{store.stem}-{name}.h5" for name in ("projected", "early"))
    run(decant, "project", store, "--basis", bases[1], "--out", projected)
    # With the first store's record, train does not know to project again.
    with h5py.File(shutil.copyfile(store, early), "r+") as target, h5py.File(projected) as source:
        target["features"][...] = source["features"]
    return [[store], *([store, "--basis", basis] for basis in bases), [early]]


def scores(folder):
    with open(folder / "results.tsv", newline="") as file:
        rows = {row["group"]: row for row in csv.DictReader(file, delimiter="\t")}
    return [rows["all"]["accuracy"], rows["unseen"]["accuracy"], rows["all"]["log_loss"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("decant")
    parser.add_argument("stores", nargs=2, type=Path)
    parser.add_argument("--folder", type=Path, required=True)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    inputs = [projected_inputs(args.decant, store, args.folder) for store in args.stores]

    is_on = hadamard(32)[:, COLUMNS] > 0
    projections = np.arange(32) % 4
    results = []
    for seed, (*parts, second_store) in enumerate(is_on):
        on = dict(zip([*INGREDIENTS, *OPTIONS], parts, strict=True))
        words = [f"--{name}={value * on[name]}" for name, value in OPTIONS.items()]
        if without := ",".join(name for name in INGREDIENTS if not on[name]):
            words += ["--without", without]
        out = args.folder / str(seed)
        words += ["--width", 16, "--epochs", 20, "--seed", seed, "--out", out, "--force"]
        run(args.decant, "train", *inputs[int(second_store)][projections[seed]], *words)
        results.append(scores(out))

    design = np.column_stack([is_on, np.eye(4)[projections, 1:], np.ones(32)])
    effects, squares = np.linalg.lstsq(design, np.array(results, float), rcond=None)[:2]
    variances = np.diag(np.linalg.inv(design.T @ design))
    errors = np.sqrt(np.outer(variances, squares / (32 - design.shape[1])))
    print(f"{'effect and standard error':28}{'all':>15}{'unseen':>15}{'log loss':>15}")
    for row, name in enumerate([*INGREDIENTS, *OPTIONS, "second store", *PROJECTIONS[1:]]):
        cells = (f"{a:+8.2f} ±{b:5.2f}" for a, b in zip(effects[row], errors[row], strict=True))
        print(f"{name:28}{''.join(cells)}")


if __name__ == "__main__":
    main()

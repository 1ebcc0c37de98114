"""Simulated timings of the real solver and network on the cluster of simgrid/platform.xml.

    mpirun -n 2 decant scale --mode weak --largest 0.9 --threads 1 --out real
    python3 tests/cluster/simulated.py fit real --order sorted --ranks 1 2 16 1024
    python3 tests/cluster/simulated.py train --batch 32 --ranks 1 2 4 8 16

It needs SimGrid (libsimgrid-dev) when the build is configured, and the target `simulate`. All ranks
share this machine's memory: each holds 8 d² bytes a block in `fit`, and about 100 MB in `train`.
"""

import argparse
import os
import subprocess
from pathlib import Path

from rig import ROOT, read_tsv, row

LARGEST = 0.9


def simulate(ranks, *words):
    program = Path(os.environ["DECANT"]).with_name("simulate")
    command = [program, ROOT / "tests/cluster/simgrid/platform.xml", ranks, *words]
    printed = subprocess.check_output(list(map(str, command)), text=True)
    return {name: float(value) for name, value in (s.split("\t") for s in printed.splitlines())}


def fit(options):
    real = {int(point["ranks"]): point for point in read_tsv(options.real / "scaling.tsv")}
    rows = int(real[1]["rows"])
    reading = (float(real[1]["read_labels_seconds"]) + float(real[1]["read_seconds"])) / rows
    factoring = float(real[1]["local_qr_seconds"]) / rows
    print(f"A row costs {1e6 * reading:.2f} µs to read and {1e6 * factoring:.2f} µs to factor.")
    # More rows only lengthen the streaming, which takes no communication.
    more = 9 * rows * (reading + factoring)
    problem = (real[1]["dim"], rows, LARGEST, options.order, reading, factoring)
    runs = ((ranks, simulate(ranks, "fit", *problem)) for ranks in options.ranks)

    phases = ["local QR", "longest local QR", "merge", "longest merge", "allreduce", "wait"]
    row("ranks", "real, s", "simulated, s", "efficiency", "with ten times the rows", *phases)
    first = None
    for ranks, run in runs:
        first = first or run["seconds"]
        row(
            ranks,
            f"{float(real[ranks]['seconds']):.3f}" if ranks in real else "",
            f"{run['seconds']:.3f}",
            f"{first / run['seconds']:.0%}",
            f"{(first + more) / (run['seconds'] + more):.0%}",
            *(f"{run[phase]:.4f}" for phase in phases),
        )


def train(options):
    row("ranks", "ms a step, gradients hidden", "not hidden", "efficiency, hidden", "not hidden")
    first = None
    for ranks in options.ranks:
        run = simulate(ranks, "train", options.batch)
        steps = [run["hidden"], run["exposed"]]
        first = first or ranks * min(steps)
        row(ranks, *(f"{1e3 * s:.1f}" for s in steps), *(f"{first / ranks / s:.0%}" for s in steps))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    stages = parser.add_subparsers(required=True)
    fitting = stages.add_parser("fit")
    fitting.add_argument("real", type=Path, help="a weak scaling study that starts at one core")
    fitting.add_argument("--order", choices=["shuffled", "sorted"], default="shuffled")
    training = stages.add_parser("train")
    training.add_argument("--batch", type=int, default=32)
    for stage, run in [(fitting, fit), (training, train)]:
        stage.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 16])
        stage.set_defaults(run=run)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()

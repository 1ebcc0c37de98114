"""Efficiency from one core to two, and the ceiling that the machine sets on it.

    python3 tests/cluster/two_cores.py --stage fit --rows 1000000
    python3 tests/cluster/two_cores.py --stage train

The options go to decant scale. The ceiling is how fast two one-core copies, which share nothing but
the machine, run beside each other. Their repeats must outlast the drift between their starts.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from rig import row, scale


def main():
    with tempfile.TemporaryDirectory() as folder:

        def copy(name):
            return scale(f"{folder}/{name}", *sys.argv[1:], "--ranks", 1, "--threads", 1)[0]

        points = scale(folder, *sys.argv[1:], "--threads", 1, ranks=2)
        with ThreadPoolExecutor(2) as pool:
            beside = max(float(point["seconds"]) for point in pool.map(copy, "ab"))
    alone, ranks = points
    row("one core, s", "two ranks, s", "efficiency", "two copies, s", "ceiling")
    ceiling = float(alone["seconds"]) / beside
    row(alone["seconds"], ranks["seconds"], ranks["efficiency"], beside, f"{ceiling:.3f}")


if __name__ == "__main__":
    main()

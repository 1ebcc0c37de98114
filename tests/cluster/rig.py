"""What the scaling scripts share. They use build/bin/decant and mpirun, or DECANT and MPIEXEC."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cli"))
os.environ.setdefault("DECANT", str(ROOT / "build" / "bin" / "decant"))
os.environ.setdefault("MPIEXEC", "mpirun")
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")

from blocks import planted, sine  # noqa: E402
from conftest import decant, read, read_tsv  # noqa: E402

__all__ = ["ROOT", "decant", "planted", "read", "read_tsv", "row", "sine"]


def row(*cells):
    """Prints a line of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)

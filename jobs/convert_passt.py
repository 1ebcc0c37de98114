#!/usr/bin/env python3
"""Converts a PaSST checkpoint to the safetensors file that `decant embed --model` reads.

Needs `pip install torch numpy safetensors`.
"""

import argparse
import pickle
import sys
from pathlib import Path

import torch
from safetensors.torch import save


def encoder_tensors(checkpoint: Path) -> dict[str, torch.Tensor]:
    # With weights_only, a checkpoint cannot run code.
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    if not isinstance(state, dict) or "time_new_pos_embed" not in state:
        raise ValueError("it does not hold the weights of PaSST")
    return {
        name: tensor.detach().clone(memory_format=torch.contiguous_format)
        for name, tensor in state.items()
        if not name.startswith("head")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="a .pt file from PaSST's releases")
    parser.add_argument("out", type=Path, help="the .safetensors file to write")
    arguments = parser.parse_args()
    try:
        content = save(encoder_tensors(arguments.checkpoint))
        with arguments.out.open("xb") as out:
            out.write(content)
    except (EOFError, OSError, RuntimeError, ValueError, pickle.UnpicklingError) as error:
        sys.exit(f"cannot convert {arguments.checkpoint}: {error}")


if __name__ == "__main__":
    main()

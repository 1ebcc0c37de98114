"""Random weights and synthetic audio that are the same everywhere, from NumPy alone."""

import json
import math
import struct
import wave
import zlib
from pathlib import Path

import numpy as np

RECORDED = Path(__file__).resolve().parent / "pretrained"
RATES = {"passt": 32_000, "ast": 16_000}


def random_tensor(name, shape):
    """Large enough that every bias, norm and position matters, and that attention is uneven."""
    values = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape) * math.sqrt(3)
    if not name.endswith("weight"):
        values *= 0.1 if name.endswith("bias") else 0.3
    elif len(shape) == 1:
        values = 1 + 0.3 * values
    else:
        values *= 1.3 / math.sqrt(math.prod(shape[1:]))
    return values.astype(np.float32)


def write_safetensors(path, tensors):
    header, start = {}, 0
    for name, tensor in tensors.items():
        header[name] = {
            "dtype": f"F{8 * tensor.itemsize}",
            "shape": tensor.shape,
            "data_offsets": [start, start + tensor.nbytes],
        }
        start += tensor.nbytes
    text = json.dumps(header).encode()
    data = b"".join(tensor.tobytes() for tensor in tensors.values())
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def synthetic_clip(samples, seed=0):
    """A chirp and pulsing noise off centre, in steps that 16 bits hold exactly."""
    random = np.random.RandomState([seed, samples])
    time = np.arange(samples)
    chirp = np.sin(time * (random.uniform(0.02, 0.5) + time / samples))
    noise = random.uniform(-1, 1, samples) * (1.05 + np.sin(time / 900))
    return (np.round((0.05 + 0.3 * chirp + 0.1 * noise) * 2**15) / 2**15).astype(np.float32)


def write_corpus(folder, clips, rate):
    folder = Path(folder)
    folder.mkdir()
    for i, clip in enumerate(clips):
        with wave.open(str(folder / f"{i}.wav"), "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes((clip * 2**15).astype("<i2").tobytes())
    (folder / "meta.csv").write_text(
        "filename\n" + "".join(f"{i}.wav\n" for i in range(len(clips)))
    )
    return folder


def relative_errors(rows, expected):
    return np.linalg.norm(rows - expected, axis=-1) / np.linalg.norm(expected, axis=-1)

"""Synthetic log-mels of three scenes on coloured devices, small enough to train on in a moment."""

import numpy as np
from conftest import read_tsv, write_store

SCENES = np.array(["bus", "park", "tram"])
QUICK = ["--width", 4, "--batch", 12]


def scene_clips(seed=0, colouration=4):
    """Devices a and b are in training, and s is not. A scene is a rhythm, whatever the device."""
    rng = np.random.default_rng(seed)
    device = np.repeat(["a", "b", "a", "b", "s"], [90, 30, 30, 30, 30])
    split = np.repeat(["train", "test"], [120, 90])
    scene = np.arange(len(device)) % 3
    phase = rng.uniform(0, 2 * np.pi, (len(device), 1, 1))
    rhythm = np.sin(phase + (0.5 + scene)[:, None, None] * np.arange(16))
    colours = {name: colouration * rng.standard_normal((16, 1)) for name in "abs"}
    clips = -40 + 6 * rhythm + 2 * rng.standard_normal((len(device), 16, 16))
    clips += np.array([colours[name] for name in device])
    return clips.astype(np.float32), {"scene": SCENES[scene], "device": device, "split": split}


def scene_store(path="scenes.h5", without=(), **changes):
    clips, labels = scene_clips()
    labels = {name: cells for name, cells in (labels | changes).items() if name not in without}
    return write_store(path, clips, **labels)


def probabilities(path):
    return np.array([list(row.values())[2:] for row in read_tsv(path)], dtype=float)


def accuracies(folder):
    rows = read_tsv(f"{folder}/results.tsv")
    return {(row["method"], row["group"]): float(row["accuracy"]) for row in rows}

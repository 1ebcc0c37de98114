"""Records a small file of each stored format in a new folder under formats/.

Run it when a format changes, and keep the older folders: test_formats.py opens them all.
Usage: DECANT=$PWD/build/bin/decant python3 tests/cli/record_formats.py NAME
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from conftest import decant, launch
from test_features import noise, write_wav

FORMATS = Path(__file__).resolve().parent / "formats"
LOG_MEL = ["--rate", 8000, "--window", 128, "--hop", 128, "--bands", 8]
FIT = ["fit", "log-mels.h5", "--blocks", "scene", "--per", "device", "-k", 2, "--block-rank", 3]


def write_corpus():
    """Synthetic. A scene is a rhythm, and device b is muffled."""
    rows = ["filename,scene,device,split"]
    for clip in range(48):
        scene, device = clip % 2, "ab"[clip // 2 % 2]
        sound = noise(1024, clip) * np.sin(np.arange(1024) / (40 + 200 * scene))
        write_wav(f"corpus/{clip}.wav", sound if device == "a" else (sound + np.roll(sound, 1)) / 2)
        rows.append(f"{clip}.wav,{['bus', 'park'][scene]},{device},{['train', 'test'][clip > 39]}")
    Path("corpus/meta.csv").write_text("\n".join(rows))


def fix_time(path):
    """A checkpoint knows its input by size and time, and git keeps no times."""
    os.utime(path, ns=(0, 0))


def record(folder):
    write_corpus()
    decant("features", "corpus", *LOG_MEL, "--out", "log-mels.h5")
    fix_time("log-mels.h5")
    decant(*FIT, "--out", "basis.h5")
    assert launch(*FIT, "--walltime", 1e-9, "--out", "stopped.h5").returncode == 75
    training = ["--method", "fbs", "--width", 2, "--epochs", 5, "--batch", 8]
    decant("train", "log-mels.h5", "--basis", "basis.h5", *training, "--out", "cnn")
    decant("embed", "corpus", "--model", "stats", *LOG_MEL, "--out", "embeddings.h5")
    search = ["--method", "domain-wise", "-k", 2, "--block-rank", 3, "--seeds", 1, "--epochs", 3]
    decant("study", "embeddings.h5", "--domain", "device", *search, "--out", "study")

    folder.mkdir(parents=True)
    for name in "log-mels.h5", "basis.h5", "stopped.h5.checkpoint":
        shutil.copy(name, folder)
    for name in "cnn", "study":
        shutil.copy(f"{name}/model.h5", folder / f"{name}.h5")
        shutil.copy(f"{name}/predictions.tsv", folder / f"{name}.tsv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        record(FORMATS / sys.argv[1])

"""Sizes past the limits in docs/data.md are refused by name, with little memory and time."""

import wave

import h5py
import numpy as np
import pytest
from conftest import refusal, write_store

CAPS = ["env", "OMP_NUM_THREADS=1", "prlimit", f"--data={1 << 30}", "--cpu=5"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    few, many = np.arange(4), np.arange(10_000)
    write_store(folder / "wide.h5", np.ones((4, 8193)), scene=few % 2, device=few // 2)
    write_store(folder / "long.h5", np.ones((4, 8, 100_000), "f2"), scene=few % 2)
    labels = {"id": many, "half": many // 2, "scene": many % 2}
    write_store(folder / "many.h5", np.ones((10_000, 4)), **labels)
    split = np.where(many < 10, "train", "test")
    write_store(folder / "mels.h5", np.ones((10_000, 8, 8), "f2"), id=many, split=split)
    with h5py.File(folder / "vast.h5", "w") as file:
        file.create_dataset("features", (4, 2**20, 2**20), "f4", external="absent.raw")
    with wave.open(str(folder / "clip.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))
    with open(folder / "vast.csv", "wb") as file:
        file.truncate(3 << 30)
    return folder


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit wide.h5 --blocks scene", "2 to 8192 features"),
        ("study wide.h5 --domain device", "2 to 4096 features"),
        ("fit vast.h5 --blocks scene", "the limit is 8388608 values a row"),
        ("fit many.h5 --blocks id --per half", "limit of 10000000"),
        ("study many.h5 --domain id", "1 to 1000"),
        ("study many.h5 --target id --domain scene", "the limit is 2000"),
        ("train mels.h5 --target id", "the limit is 2000"),
        ("train long.h5 --batch 60000", "shorter --duration"),
        ("features clip.wav --duration 4200", "--duration"),
        ("features vast.csv", "the limit is 2 GiB"),
    ],
)
def test_it_is_refused(inputs, command, cause):
    name, file, *options = command.split()
    assert cause in refusal(name, inputs / file, *options, "--out", "out", prefix=CAPS)

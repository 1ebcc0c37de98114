"""Files that earlier versions wrote still open whole. record_formats.py made them."""

import shutil

import numpy as np
import pytest
from conftest import decant, read
from record_formats import FIT, FORMATS, fix_time, write_corpus
from scenes import probabilities


@pytest.fixture(autouse=True, params=sorted(FORMATS.iterdir()), ids=lambda folder: folder.name)
def _old_files(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


def test_a_store_and_a_basis():
    said = decant("info", "log-mels.h5")
    assert all(part in said for part in ["48 x 8 x 9", "40 training", "8 test", "rate 8000"])
    decant("project", "log-mels.h5", "--basis", "basis.h5", "--out", "specific.h5")
    clips, devices = read("log-mels.h5"), read("log-mels.h5", "labels/device")
    mean, deviation = read("basis.h5", "band_mean"), read("basis.h5", "band_deviation")
    for clip, device, found in zip(clips, devices, read("specific.h5"), strict=True):
        basis = read("basis.h5", f"domains/{device}/basis")
        common = deviation * (basis @ basis.T @ ((clip.mean(1) - mean) / deviation))
        np.testing.assert_allclose(found, clip - common[:, None], atol=1e-3)


@pytest.mark.parametrize("model", ["cnn", "study"])
def test_a_model_gives_its_old_answers_from_audio(model):
    write_corpus()
    decant("predict", f"{model}.h5", "corpus", "--clips", "test", "--out", "new.tsv")
    np.testing.assert_allclose(probabilities("new.tsv"), probabilities(f"{model}.tsv"), atol=1e-3)


def test_a_checkpoint_resumes():
    fix_time("log-mels.h5")
    assert "Resuming" in decant(*FIT, "--out", "stopped.h5")
    np.testing.assert_allclose(read("stopped.h5", "basis"), read("basis.h5", "basis"), atol=1e-4)

import os
import re
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from blocks import exact_cobec, log_mel_store, planted, planted_store, sine
from conftest import decant, read, refusal, write_store

FIT = ("fit", "store.h5", "--blocks", "scene", "--out", "basis.h5")


@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        (1, []),
        (1, ["--center", "--factor", "cholesky"]),
        (2, ["--solver", "plain"]),
        (3, ["--factor", "householder"]),
        (7, []),
    ],
)
def test_both_formulations_are_exact_on_the_training_rows(ranks, options):
    features, scenes, _ = planted()
    cities = np.resize(["lyon", "a/b", "lyon", "a/b", ""], len(scenes))
    split = np.repeat(["test", "train", "validation"], [200, len(scenes) - 250, 50])
    train = split == "train"
    features[~train] = np.nan
    cities[~train] = "oslo"
    write_store("store.h5", features, scene=scenes, city=cities, split=split)

    printed = decant(*FIT, "--per", "city", "-k", 3, "--block-rank", 10, *options, ranks=ranks)

    assert f"from {train.sum()} training rows" in printed
    groups = {"": train, "domains/lyon": cities == "lyon", "domains/a%2Fb": cities == "a/b"}
    with h5py.File("basis.h5") as file:
        assert len(file["domains"]) == 2
        for name, rows in groups.items():
            group = file[f"/{name}"]
            basis, values = exact_cobec(features[rows], scenes[rows], 3, 10, "--center" in options)
            assert sine(group["basis"][()], basis) < 1e-4
            np.testing.assert_allclose(group["eigenvalues"], values[:3], atol=1e-4)
            assert float(group.attrs["eigengap"]) == pytest.approx(values[2] - values[3], rel=0.01)


def test_defaults_find_a_planted_subspace_and_its_dimension():
    features, scenes, common = planted(rows=[400] * 6, dimension=200, common=7, own=25)
    write_store("store.h5", features, scene=scenes)
    decant(*FIT)
    assert sine(read("basis.h5", "basis"), common) < 0.05


def test_blocks_that_share_nothing_give_an_empty_basis():
    features, _, _ = planted_store(common=0)
    assert "share nothing beyond chance" in decant(*FIT)
    assert read("basis.h5", "basis").shape == (32, 0)
    decant("project", "store.h5", "--basis", "basis.h5", "--out", "specific.h5")
    np.testing.assert_array_equal(read("specific.h5"), features)


def test_a_compressed_float64_store_with_integer_and_missing_labels():
    features, scenes, _ = planted()
    codes = np.unique(scenes, return_inverse=True)[1].astype(float)
    codes[:9] = np.nan
    with h5py.File("store.h5", "w") as file:
        file.create_dataset("features", data=features.astype(float), compression="gzip")
        file["labels/scene"] = codes
    assert "Left out 9 training rows" in decant(*FIT, "-k", 3, "--block-rank", 8)
    assert sine(read("basis.h5", "basis"), exact_cobec(features[9:], codes[9:], 3, 8)[0]) < 1e-4


@pytest.mark.parametrize(("bands", "k", "block_rank", "ranks"), [(64, 12, 16, 2), (16, 3, 4, 1)])
def test_log_mels_are_fitted_on_standardised_mean_spectra(bands, k, block_rank, ranks):
    clips, scenes, train = log_mel_store(bands=bands)
    decant(*FIT, ranks=ranks)
    clips = clips[train].astype(float)
    mean, deviation = clips.mean((0, 2)), clips.std((0, 2), ddof=1)
    np.testing.assert_allclose(read("basis.h5", "band_mean"), mean, rtol=1e-6)
    np.testing.assert_allclose(read("basis.h5", "band_deviation"), deviation, rtol=1e-6)
    basis, _ = exact_cobec((clips.mean(2) - mean) / deviation, scenes[train], k, block_rank)
    assert sine(read("basis.h5", "basis"), basis) < 1e-4


def test_a_finished_basis_is_kept_unless_forced():
    planted_store()
    decant(*FIT, "-k", 2)
    assert "up to date" in decant(*FIT, "-k", 2)
    assert "--force" in refusal(*FIT, "-k", 3)
    decant(*FIT, "-k", 3, "--force")
    assert read("basis.h5", "basis").shape == (32, 3)


def test_only_the_plain_solver_may_run_out_of_rounds():
    planted_store()
    assert "did not converge" in refusal(*FIT, "--max-rounds", 1)
    assert "did not converge" in decant(*FIT, "--max-rounds", 1, "--solver", "plain")


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        (["-k", 32], 1, "k is 32"),
        (["--block-rank", 32], 1, "block rank is 32"),
        (["-k", 5, "--block-rank", 4], 2, "at least k"),
        (["--block-rank", 0], 2, "block-rank"),
        (["--per", "town"], 1, "no label 'town'"),
        (["--per", "scene"], 2, "different labels"),
    ],
)
def test_impossible_options_are_named(options, code, cause):
    planted_store()
    assert cause in refusal(*FIT, *options, code=code)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"scene": ["bus"] * 8}, "the single value bus"),
        ({"scene": ["bus", "park"] * 3}, "8 rows of features, but 6"),
        ({"kind": ["bus", "park"] * 4}, "no label 'scene'"),
        ({"scene": ["bus", "park"] * 4, "split": ["test"] * 8}, "no training rows"),
        ({"scene": ["bus", "park"] * 4, "split": ["train"] * 7 + ["dev"]}, "row 7"),
    ],
)
def test_bad_labels_are_named(labels, cause):
    write_store("store.h5", np.eye(8, dtype=np.float32), **labels)
    assert cause in refusal(*FIT, ranks=2 if "split" in labels else 1)


def test_a_domain_with_one_block_is_named():
    features, scenes, _ = planted()
    write_store(
        "store.h5", features, scene=scenes, city=np.where(scenes == "scene3", "oslo", "rio")
    )
    assert "'oslo'" in refusal(*FIT, "--per", "city")


def test_nan_on_one_rank_stops_them_all():
    features, scenes, _ = planted()
    features[700, 3] = np.nan
    write_store("store.h5", features, scene=scenes)
    assert "row 700 of store.h5 holds NaN" in refusal(*FIT, ranks=3)


def test_a_missing_or_cut_store_is_named():
    assert "store.h5" in refusal(*FIT)
    planted_store()
    Path("store.h5").write_bytes(Path("store.h5").read_bytes()[:50_000])
    assert "store.h5" in refusal(*FIT)


def test_a_write_that_fails_leaves_nothing():
    planted_store()
    assert "basis.h5" in refusal(*FIT, prefix=("prlimit", "--fsize=2000"))


def test_a_run_repeats_bit_for_bit():
    planted_store(rows=(3000, 700, 20))
    bases = []
    for _ in range(2):
        decant(*FIT, "--force", prefix=("env", "OMP_NUM_THREADS=3"))
        bases.append(read("basis.h5", "basis"))
    np.testing.assert_array_equal(*bases)


def test_fit_and_project_take_no_more_memory_for_more_rows():
    def peak_megabytes(*words):
        with subprocess.Popen([os.environ["DECANT"], *words, "--force"]) as process:
            # Linux's count for a child would start from the size of this process.
            peak = 0
            while process.poll() is None:
                found = re.search(
                    r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()
                )
                peak = max(peak, int(found[1]) if found else 0)
                time.sleep(0.001)
        assert process.returncode == 0
        return peak / 1024

    features, scenes, _ = planted(rows=(2000, 2000), dimension=256)
    peaks = []
    for copies in (20, 60):
        write_store(
            "store.h5", np.tile(features, (copies, 1)), scene=np.tile(scenes == "scene0", copies)
        )
        project = ("project", "store.h5", "--basis", "basis.h5", "--out", "specific.h5")
        peaks.append([peak_megabytes(*FIT), peak_megabytes(*project)])
    # The second store is 160 MB larger.
    np.testing.assert_allclose(*peaks, atol=25)

import h5py
import numpy as np
import pytest
from blocks import log_mel_store, planted, planted_store
from conftest import decant, read, refusal, write_store

FIT = ("fit", "store.h5", "--blocks", "scene", "--out", "basis.h5")
PROJECT = ("project", "store.h5", "--basis", "basis.h5", "--out", "specific.h5")
COMMON = (*PROJECT[:-1], "common.h5", "--part", "common")


def without(basis, features):
    return features - features @ basis @ basis.T


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_parts_are_exact_and_add_up(ranks):
    features, scenes, _ = planted_store(rows=(5000, 4000, 99), dimension=300)
    decant(*FIT)
    decant(*PROJECT, ranks=ranks)
    decant(*COMMON)
    specific = read("specific.h5")
    np.testing.assert_allclose(specific, without(read("basis.h5", "basis"), features), atol=1e-5)
    np.testing.assert_allclose(specific + read("common.h5"), features, atol=1e-5)
    np.testing.assert_array_equal(read("specific.h5", "labels/scene"), scenes)
    assert "up to date" in decant(*PROJECT)


def test_each_domain_gets_its_basis_and_unseen_ones_are_refused_by_name():
    features, scenes, _ = planted()
    cities = np.resize(["lyon", "rome"], len(scenes))
    cities[:3] = "oslo", "oslo", ""
    cities[-1] = "bern"
    split = np.where(np.isin(cities, ["lyon", "rome"]), "train", "test")
    write_store("store.h5", features, scene=scenes, city=cities, split=split)
    decant(*FIT, "--per", "city", "-k", 3)

    assert "city: (empty), bern, oslo" in refusal(*PROJECT, ranks=2)
    assert "4 rows" in decant(*PROJECT, "--unseen", "all-domains", ranks=2)

    expected = without(read("basis.h5", "basis"), features)
    with h5py.File("specific.h5") as file:
        assert file["steps/0"].attrs["per"] in ("city", b"city")
        for city in ("lyon", "rome"):
            basis = read("basis.h5", f"domains/{city}/basis")
            expected[cities == city] = without(basis, features[cities == city])
            np.testing.assert_allclose(file[f"steps/0/basis of {city}"], basis, atol=1e-7)
        np.testing.assert_allclose(file["features"], expected, atol=1e-5)


def test_domains_whose_names_look_escaped_stay_apart():
    features, scenes, _ = planted()
    names = {"a/b": "a%2Fb", "a%2Fb": "a%252Fb", ".": "%2E", "%2E": "%252E", "%25": "%2525"}
    cities = np.resize(list(names), len(scenes))
    write_store("store.h5", features, scene=scenes, **{"5%": cities})
    decant(*FIT, "--per", "5%", "-k", 3)
    decant(*PROJECT)
    for city, group in names.items():
        expected = without(read("basis.h5", f"domains/{group}/basis"), features[cities == city])
        np.testing.assert_allclose(read("specific.h5")[cities == city], expected, atol=1e-5)


def test_log_mels_lose_the_same_spectrum_in_every_frame():
    clips, _, _ = log_mel_store()
    decant(*FIT)
    decant(*PROJECT, ranks=2)
    decant(*COMMON)
    basis, mean, deviation = (read("basis.h5", n) for n in ("basis", "band_mean", "band_deviation"))
    common = deviation * ((clips.mean(2) - mean) / deviation @ basis @ basis.T)
    np.testing.assert_allclose(read("specific.h5"), clips - common[:, :, None], atol=1e-4)
    np.testing.assert_allclose(read("specific.h5") + read("common.h5"), clips, atol=1e-4)


def write_basis(basis):
    with h5py.File("basis.h5", "w") as file:
        file["basis"] = basis


def test_a_basis_from_another_program_is_checked_and_used():
    features, _, _ = planted_store()
    for basis, cause in [
        (np.ones((32, 2)), "not orthonormal"),
        (np.full((32, 1), np.nan), "not orthonormal"),
        (np.ones(32), "dimensions x k"),
        (np.eye(30, 2), "30 dimensions"),
    ]:
        write_basis(basis)
        assert cause in refusal(*PROJECT)
    write_basis(np.eye(32, 2))
    decant(*PROJECT)
    np.testing.assert_array_equal(read("specific.h5"), features * (np.arange(32) >= 2))


def test_a_basis_for_other_features_is_refused():
    log_mel_store(bands=32)
    decant(*FIT)
    planted_store()
    assert "log-mels of 32 bands" in refusal(*PROJECT)


def test_a_missing_domain_label_is_named():
    features, _, _ = planted_store()
    decant(*FIT, "--per", "city")
    write_store("store.h5", features)
    assert "no label 'city'" in refusal(*PROJECT)


def test_nan_on_one_rank_stops_them_all():
    features, _, _ = planted()
    features[700, 3] = np.inf
    write_store("store.h5", features)
    write_basis(np.eye(32, 2))
    assert "row 700" in refusal(*PROJECT, ranks=3)


def test_a_write_that_fails_leaves_nothing():
    write_store("store.h5", planted()[0])
    write_basis(np.eye(32, 2))
    assert "specific.h5" in refusal(*PROJECT, prefix=("prlimit", "--fsize=50000"))

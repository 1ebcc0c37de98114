"""Stores as h5py writes them, and disks as they fail."""

import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import decant, launch, read, refusal, write_store
from scenes import QUICK, scene_store

ROWS = np.random.default_rng(0).integers(-99, 99, (40, 8)).astype(np.float32)
BLOCKS = np.arange(40) % 2


def fitted(features, label, **layout):
    with h5py.File("store.h5", "w") as file:
        file.create_dataset("features", data=features, **layout)
        file.create_dataset("labels/block", data=label, **layout)
    decant("fit", "store.h5", "--blocks", "block", "-k", 1, "--out", "basis.h5", "--force")
    return read("basis.h5", "basis")


def test_every_kind_of_array_and_label_gives_the_same_result():
    expected = fitted(ROWS, BLOCKS)
    for features in [ROWS.astype(kind) for kind in ("f2", "f8", ">f4", "i2")]:
        np.testing.assert_array_equal(fitted(features, BLOCKS), expected)
    names = np.array(["Zürich", "東京"])[BLOCKS]
    for label in [
        names.astype(h5py.string_dtype()),
        np.char.encode(names),
        BLOCKS.astype(bool),
        BLOCKS.astype("u1")[:, None],
        BLOCKS / 2,
        BLOCKS.astype(h5py.enum_dtype({"bus": 0, "park": 1}, basetype="i8")),
    ]:
        np.testing.assert_array_equal(fitted(ROWS, label, compression="gzip"), expected)


def test_what_would_be_misread_is_refused():
    def cause(**dataset):
        with h5py.File("store.h5", "w") as file:
            file.create_dataset("features", **dataset)
        return refusal("info", "store.h5")

    assert "compressed with lzf" in cause(data=ROWS, compression="lzf")
    assert "never written" in cause(shape=(4, 4), dtype="f4")
    assert "shape (320)" in cause(data=ROWS.ravel())
    with h5py.File("store.h5", "w") as file:
        file.create_dataset("features", ROWS.shape, "f4", chunks=(16, 3))[:32] = ROWS[:32]
    assert "only partly written" in refusal("info", "store.h5")
    write_store("store.h5", ROWS, scene=BLOCKS[1:])
    assert "40 rows of features, but 39 of the label scene" in refusal("info", "store.h5")


def on_a_disk_of(kilobytes):
    """A prefix that runs a command with a small disk at disk/, and then lists what is on it."""
    Path("disk").mkdir(exist_ok=True)
    script = (
        f"mount -t tmpfs -o size={kilobytes}k none disk || exit; "
        '"$@"; code=$?; find disk -type f > left; exit $code'
    )
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode != 0:
        pytest.skip("a small disk cannot be mounted here")
    return prefix


@pytest.mark.parametrize(("kilobytes", "ranks"), [(4, 1), (12, 2), (28, 1)])
def test_a_full_disk_is_named_and_nothing_is_left(kilobytes, ranks):
    decant("fit", scene_store(), "--blocks", "scene", "--out", "basis.h5")
    for words in (["project", "--basis", "basis.h5"], ["train", "--epochs", 1, *QUICK]):
        how = {"ranks": ranks, "prefix": on_a_disk_of(kilobytes)}
        message = refusal(*words, "scenes.h5", "--out", "disk/out", **how)
        assert "cannot write disk/out" in message
        assert "No space left on device" in message
        assert Path("left").read_text() == ""


def test_a_file_size_limit_is_named_too():
    done = launch(
        "fit",
        scene_store(),
        "--blocks",
        "scene",
        "--out",
        "basis.h5",
        prefix=["prlimit", "--fsize=2000"],
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "File too large" in done.stderr
    assert not list(Path().glob("basis*"))

"""Synthetic blocks with a planted common subspace, and COBEC as defined, in NumPy."""

import numpy as np
from conftest import write_store


def planted(rows=(500, 200, 90, 12), dimension=32, common=3, own=5, seed=0):
    """Returns shuffled features, their blocks and the common basis."""
    random = np.random.default_rng(seed)

    def directions(count):
        return np.linalg.qr(random.normal(size=(dimension, count)))[0]

    basis = directions(common)
    parts = [
        random.normal(size=(count, common)) @ basis.T
        + 3 * random.normal(size=(count, own)) @ directions(own).T
        + 0.05 * random.normal(size=(count, dimension))
        for count in rows
    ]
    order = random.permutation(sum(rows))
    blocks = np.repeat([f"scene{i}" for i in range(len(rows))], rows)
    return np.vstack(parts).astype(np.float32)[order], blocks[order], basis


def planted_store(path="store.h5", **recipe):
    """Writes a store with two cities, and returns its features, scenes and cities."""
    features, scenes, _ = planted(**recipe)
    cities = np.resize(["lyon", "a/b"], len(scenes))
    write_store(path, features, scene=scenes, city=cities)
    return features, scenes, cities


def log_mel_store(path="store.h5", bands=64):
    """Writes clips of 7 frames, and returns them, their scenes and which are for training."""
    spectra, scenes, _ = planted(rows=(120, 100, 80), dimension=bands, common=bands // 5, own=3)
    random = np.random.default_rng(1)
    clips = spectra[:, :, None] + random.normal(scale=0.1, size=(*spectra.shape, 7))
    clips = (clips * np.linspace(2, 9, bands)[:, None] - 40).astype(np.float32)
    train = np.arange(len(clips)) % 4 > 0
    write_store(path, clips, scene=scenes, split=np.where(train, "train", "test"))
    return clips, scenes, train


def exact_cobec(features, blocks, k, block_rank, center=False):
    """Returns the basis and all eigenvalues."""
    total = 0
    for block in np.unique(blocks):
        rows = features[blocks == block].astype(np.float64)
        rank = min(block_rank, len(rows) - center)
        directions = np.linalg.svd(rows - center * rows.mean(0), full_matrices=False)[2][:rank]
        total = total + directions.T @ directions
    values, vectors = np.linalg.eigh(total)
    return vectors[:, ::-1][:, :k], values[::-1]


def sine(one, other):
    """The sine of the largest principal angle."""
    assert one.shape == other.shape
    return np.linalg.norm(one - other @ (other.T @ one), 2)

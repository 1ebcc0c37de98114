"""Holds `decant embed` against `hear21passt` and `transformers` at full size, with random weights
and synthetic audio. With --record, records their answers for the tests' small models instead.

Needs: pip install torch torchaudio transformers hear21passt safetensors h5py
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from embed_models import MODELS, ROOT, run_decant, synthetic
from safetensors.numpy import load_file

# Samples: the least that the package takes, an odd length, and ten seconds or more.
LENGTHS = {"passt": [4_801, 41_234, 320_000], "ast": [400, 160_000, 170_000]}


def reference(model, clips):
    return np.concatenate([model(model.front_end(clip)[None]).numpy() for clip in clips])


def check(model, folder, decant):
    clips = [synthetic.synthetic_clip(length) for length in LENGTHS[model.name]]
    corpus = synthetic.write_corpus(folder / "corpus", clips, synthetic.RATES[model.name])
    weights, expected = model.save(folder), reference(model, clips)
    errors = {}
    for precision in ("float32", "bfloat16"):
        rows, _ = run_decant(decant, corpus, weights, precision)
        errors[precision] = synthetic.relative_errors(rows, expected).max()
        print(f"{model.name}, {precision}: relative error at most {errors[precision]:.1e}")
    apart = synthetic.relative_errors(expected, np.roll(expected, 1, axis=0)).min()
    print(f"{model.name}: different clips are at least {apart:.1e} apart")
    return errors["float32"] < 1e-3


def record(model, folder, stride):
    """The tests make the same weights again from the names that they have in `state_dict`."""
    state = {name: tensor.numpy() for name, tensor in model.network.state_dict().items()}
    tensors = {
        saved: {
            "seed": next(name for name in state if np.array_equal(state[name], tensor)),
            "shape": tensor.shape,
        }
        for saved, tensor in sorted(load_file(model.save(folder)).items())
    }
    clips = [synthetic.synthetic_clip(length) for length in LENGTHS[model.name]]
    stem = synthetic.RECORDED / f"{model.name}-{stride}"
    description = {"tensors": tensors, "lengths": LENGTHS[model.name]}
    stem.with_suffix(".json").write_text(json.dumps(description) + "\n")
    np.save(stem.with_suffix(".npy"), reference(model, clips))

    clip = synthetic.synthetic_clip(5_000)
    clip[1_000:2_500] = 0  # To reach the floor of the logarithm.
    clip.tofile(synthetic.RECORDED / "clip.f32")
    model.front_end(clip)[:, :32].numpy().tofile(synthetic.RECORDED / f"{model.name}-mel.f32")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decant", default=ROOT / "build" / "bin" / "decant")
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    for name, make in MODELS.items():
        for stride in (10, 14) if arguments.record else (10,):
            with tempfile.TemporaryDirectory() as folder:
                if arguments.record:
                    record(make(width=128, blocks=2, stride=stride), Path(folder), stride)
                elif not check(make(), Path(folder), arguments.decant):
                    sys.exit(f"{name} differs from its reference")


if __name__ == "__main__":
    main()

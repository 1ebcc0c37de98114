"""Times `decant embed` beside PyTorch and ONNX Runtime, at full size with random weights.

The peers are handed finished spectrograms, whereas decant's time includes decoding and the front
end. Each peer is tried with all cores on one batch and with a batch for each core.

Needs what embed_check.py does, and: pip install onnx onnxscript onnxruntime
"""

import argparse
import copy
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from embed_models import MODELS, ROOT, run_decant, synthetic

CORES = len(os.sched_getaffinity(0))


def attend(queries, keys, values):
    """Each peer's fastest attention. The exporter does not choose ONNX Runtime's by itself."""
    heads = queries.shape[-1] // 64
    if torch.onnx.is_in_onnx_export():
        return torch.onnx.ops.symbolic(
            "com.microsoft::MultiHeadAttention",
            [queries, keys, values],
            {"num_heads": heads},
            dtype=queries.dtype,
            shape=queries.shape,
            version=1,
        )
    parts = [part.unflatten(-1, (heads, 64)).transpose(1, 2) for part in (queries, keys, values)]
    return torch.nn.functional.scaled_dot_product_attention(*parts).transpose(1, 2).flatten(2)


def use_fused_attention():
    from hear21passt.models import passt
    from transformers.models.audio_spectrogram_transformer import (
        modeling_audio_spectrogram_transformer as ast,
    )

    def passt_attention(self, tokens):
        layers = zip(self.qkv.weight.chunk(3), self.qkv.bias.chunk(3), strict=True)
        return self.proj(attend(*(torch.nn.functional.linear(tokens, *layer) for layer in layers)))

    def ast_attention(self, tokens, *_, **__):
        mixed = attend(self.q_proj(tokens), self.k_proj(tokens), self.v_proj(tokens))
        return self.o_proj(mixed), None

    passt.first_RUN = False
    passt.Attention.forward = passt_attention
    ast.ASTAttention.forward = ast_attention


def prepare(name, seconds, folder):
    """Writes what every contender needs. Short clips go in batches of about ten seconds."""
    folder.mkdir(parents=True)
    model, rate = MODELS[name](), synthetic.RATES[name]
    batch = max(1, 10 // seconds) if name == "passt" else 1
    clips = [synthetic.synthetic_clip(seconds * rate, seed) for seed in range(CORES * batch)]
    synthetic.write_corpus(folder / "corpus", clips, rate)
    batches = torch.stack([model.front_end(clip) for clip in clips]).split(batch)
    torch.onnx.export(
        model.eval(), batches[:1], folder / "model.onnx", opset_version=20, verbose=False
    )
    torch.save((model, batches, model.save(folder)), folder / "peer.pt")


def pytorch(model, threads, dtype):
    model = copy.deepcopy(model).to(dtype)

    def run(batch):
        torch.set_num_threads(threads)
        with torch.inference_mode():
            return model(batch.to(dtype)).float().numpy()

    return run


def onnx_runtime(path, threads):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options)
    return lambda batch: session.run(None, {session.get_inputs()[0].name: batch.numpy()})[0]


def time_peer(run, threads, batches, rounds):
    times = []
    with ThreadPoolExecutor(CORES // threads) as pool:
        for _ in range(rounds):
            start = time.perf_counter()
            rows = np.concatenate(list(pool.map(run, batches)))
            times.append(time.perf_counter() - start)
    return rows, min(times)


def time_decant(decant, folder, weights, precision, rounds):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        rows, printed = run_decant(decant, folder / "corpus", weights, precision)
        whole = time.perf_counter() - start
        steady = float(re.search(r"extract\s+([\d.]+)", printed)[1])
        times.append((steady, whole - steady))
    return rows, *min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("--seconds", type=int, default=10, choices=range(1, 11), help="of a clip")
    parser.add_argument("--rounds", type=int, default=3, help="of which the best counts")
    parser.add_argument("--decant", default=ROOT / "build" / "bin" / "decant")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "bench", help="takes 1.5 GB")
    arguments = parser.parse_args()
    use_fused_attention()
    folder = arguments.work / f"{arguments.model}-{arguments.seconds}s-{CORES}cores"
    if not folder.exists():
        prepare(arguments.model, arguments.seconds, folder)
    model, batches, weights = torch.load(folder / "peer.pt", weights_only=False)

    peers = {
        "PyTorch float32": lambda threads: pytorch(model, threads, torch.float32),
        "PyTorch bfloat16": lambda threads: pytorch(model, threads, torch.bfloat16),
        "ONNX Runtime float32": lambda threads: onnx_runtime(folder / "model.onnx", threads),
    }
    results = {
        f"{name}, {CORES // threads} x {threads} threads": time_peer(
            make(threads), threads, batches, arguments.rounds
        )
        for name, make in peers.items()
        for threads in sorted({1, CORES})
    }
    expected, _ = next(iter(results.values()))
    best = min(seconds for name, (_, seconds) in results.items() if "float32" in name)
    for precision in ("float32", "bfloat16"):
        rows, seconds, rest = time_decant(
            arguments.decant, folder, weights, precision, arguments.rounds
        )
        results[f"decant {precision} (start-up {rest:.2f} s)"] = rows, seconds

    print(f"{'':40} clips/s  x best float32 peer  error")
    for name, (rows, seconds) in results.items():
        error = synthetic.relative_errors(rows, expected).max()
        print(f"{name:40} {len(rows) / seconds:7.2f}  {best / seconds:19.2f}  {error:.0e}")


if __name__ == "__main__":
    main()

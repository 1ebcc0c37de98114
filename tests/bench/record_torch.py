"""Records what PyTorch computes in float64 on random data, for the tests in tests/nn.

python tests/bench/record_torch.py tests/nn/pytorch.h5
"""

import sys

import h5py
import torch
from torch.nn.utils import parameters_to_vector
from torch_cnn import Cnn, Probabilities, sda_loss

BANDS, FRAMES, WIDTH, CLASSES = 17, 11, 3, 4
CLIPS, PAIRS, STEPS = 5, 2, 3
SOURCES_FIRST = [0, 2, 1, 3, 4]


def record_cnn():
    cnn = Cnn(BANDS, WIDTH, CLASSES).double()
    inputs = (torch.randn(CLIPS, 3, BANDS, FRAMES) + 1).double()
    targets = torch.randn(CLIPS, CLASSES).softmax(1).double()
    record = {"inputs": inputs, "targets": targets}
    record["start"] = parameters_to_vector(cnn.parameters())
    sgd = torch.optim.SGD(cnn.parameters(), lr=0.05, momentum=0.9, weight_decay=0.01)
    losses = []
    for step in range(STEPS):
        clips, pairs = sda_loss(*cnn(inputs[SOURCES_FIRST]), targets[SOURCES_FIRST], PAIRS)
        terms = torch.stack([0.2 * clips, 0.5 * pairs])
        losses.append(terms)
        sgd.zero_grad()
        terms.sum().backward()
        if step == 0:
            record["gradients"] = parameters_to_vector(p.grad for p in cnn.parameters())
        sgd.step()
    record["losses"] = torch.stack(losses)
    record["end"] = parameters_to_vector(cnn.parameters())
    record["statistics"] = torch.cat([b for name, b in cnn.named_buffers() if "running" in name])
    record["probabilities"] = Probabilities(cnn).eval()(inputs)
    return record


def record_adam():
    start = torch.randn(37).double()
    gradients = (torch.randn(5, 37) * torch.logspace(-9, 2, 37)).double()
    values = start.clone().requires_grad_()
    adam = torch.optim.AdamW([values], lr=0.01, weight_decay=0.1)
    for gradient in gradients:
        values.grad = gradient
        adam.step()
    return {"start": start, "gradients": gradients, "end": values}


if __name__ == "__main__":
    torch.manual_seed(1)
    with h5py.File(sys.argv[1], "w") as file:
        for group, record in {"cnn": record_cnn(), "adam": record_adam()}.items():
            for name, values in record.items():
                file[f"{group}/{name}"] = values.detach().float().numpy()

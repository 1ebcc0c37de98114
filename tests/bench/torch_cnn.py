"""decant's CNN and its loss in PyTorch, with the same tensor names."""

import torch
from torch import nn
from torch.nn import functional


class Cnn(nn.Module):
    def __init__(self, bands, width, classes):
        super().__init__()
        channels = 3
        for layer in range(1, 7):
            outputs = width << (layer - 1) // 2
            self.add_module(f"conv{layer}", nn.Conv2d(channels, outputs, 3, padding=1, bias=False))
            self.add_module(f"norm{layer}", nn.BatchNorm2d(outputs))
            channels = outputs
        self.classifier = nn.Linear(channels * (bands // 8), classes)

    def forward(self, values):
        """The logits, and the output of each block."""
        pooled = []
        for layer in range(1, 7):
            values = getattr(self, f"norm{layer}")(getattr(self, f"conv{layer}")(values))
            values = functional.relu(values, inplace=True)
            if layer % 2 == 0:
                values = functional.avg_pool2d(values, 2)
                pooled.append(values)
        return self.classifier(values.mean(3).flatten(1)), pooled


def sda_loss(logits, pooled, targets, pairs):
    """The sums over clips and over pairs. The sources come first, then their targets."""
    classification = functional.cross_entropy(logits, targets, reduction="sum")
    halves = [values.split([pairs, pairs, len(values) - 2 * pairs]) for values in pooled]
    return classification, pairs * sum(functional.mse_loss(a, b) for a, b, _ in halves)


class Probabilities(nn.Module):
    def __init__(self, cnn):
        super().__init__()
        self.cnn = cnn

    def forward(self, values):
        return torch.softmax(self.cnn(values)[0], 1)

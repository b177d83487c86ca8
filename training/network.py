"""The network: 3x3 convolutions over cells, whose result gates a bank of linear filters."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from mosaics import Examples, Layout

# Cells at a patch's edge that the loss leaves out, since their neighbours are missing.
RIM = 2


@dataclass(frozen=True)
class Network:
    """A shape. The weights are a list of matrices: front, hidden layers, bank, gates, gate biases, mix."""

    tier: str
    layout: Layout
    channels: int
    # The cells from tap to tap of each 3x3 layer.
    dilations: tuple[int, ...]
    filters: int
    learning_rate: float
    # How many of a batch's patches are noisy photographs and scenes, and how many are star fields.
    noisy: int
    stars: int
    # What a star field's loss counts beside another patch's.
    star_weight: float = 1
    # Over 1, it sees more of the weaker noise: a small network cannot serve every ISO equally well.
    iso_skew: float = 1
    # Steps for each step of the others. Small networks soon stop improving.
    pace: int = 1

    @property
    def name(self) -> str:
        return f"{self.layout.name}_{self.tier}"

    def shapes(self, multiple: int) -> list[tuple[int, int]]:
        """Outputs and inputs of each matrix. Tensor cores need the outer ones padded to a multiple of 8."""
        inputs, outputs = (n + -n % multiple for n in (self.layout.inputs, self.layout.outputs + 1))
        c, m = self.channels, self.filters
        return [(c, inputs), *[(c, 9 * c)] * len(self.dilations), (m, inputs), (m, c), (m, 1), (outputs, m + c)]

    def initial_weights(self) -> list[Tensor]:
        weights = [torch.randn(shape) / math.sqrt(shape[1]) for shape in self.shapes(8)]
        for hidden in weights[1:-4]:
            # Near the identity, so that a deep stack trains like a residual one.
            hidden *= 0.5
            hidden.view(self.channels, 9, self.channels)[:, 4] += 0.85 * torch.eye(self.channels)
        weights[-2].fill_(0.7)
        weights[-1] *= 0.02
        return weights

    def features(self, weights: list[Tensor], inputs: Tensor) -> Tensor:
        features = F.linear(inputs, weights[0]).relu().permute(0, 3, 1, 2)
        for hidden, dilation in zip(weights[1:-4], self.dilations):
            kernel = hidden.view(self.channels, 3, 3, self.channels).permute(0, 3, 1, 2)
            features = F.conv2d(features, kernel, padding=dilation, dilation=dilation).relu()
        return features.permute(0, 2, 3, 1)

    def outputs(self, weights: list[Tensor], inputs: Tensor) -> Tensor:
        """A correction for each colour of each site, and then how far they may go under the window's darkest."""
        bank, gates, gate_biases, mix = weights[-4:]
        features = self.features(weights, inputs)
        activity = inputs[..., self.layout.window**2, None]
        gated = F.linear(inputs, bank) * F.linear(features, gates, gate_biases[:, 0])
        return F.linear(torch.cat([gated, features * activity], -1), mix)

    def errors(self, weights: list[Tensor], examples: Examples) -> Tensor:
        """Of each root."""
        outputs = self.outputs(weights, examples.inputs)
        slack = outputs[..., self.layout.outputs, None]
        # The gradient is that of a smooth rectifier, so that a slack under zero can come back.
        smooth = F.softplus(slack, 4)
        floor = examples.floor - (smooth + (slack.relu() - smooth).detach()) * examples.scale
        corrections = (outputs * examples.scale).clamp(-examples.limit, examples.limit)
        return torch.maximum(corrections, floor) - examples.wanted

    def mean_squared_errors(self, error: Tensor, examples: Examples) -> Tensor:
        """One per picture, in sRGB code values on a scale of 0..1."""
        error = error * torch.addcmul(examples.slope, examples.curve, error.detach().relu())
        error = error[:, RIM:-RIM, RIM:-RIM]
        count = error.shape[1] * error.shape[2] * self.layout.outputs
        return torch.linalg.vector_norm(error, dim=(1, 2, 3), dtype=torch.float32).pow(2) / count

    def save(self, weights: list[Tensor], folder: Path) -> None:
        """Channels, layers, filters and the dilations as u16, then each matrix row by row as f16, all little-endian."""
        header = np.array([self.channels, len(self.dilations), self.filters, *self.dilations], "<u2").tobytes()
        matrices = [w[:rows, :columns] for w, (rows, columns) in zip(weights, self.shapes(1))]
        # The biases become the gates' last column.
        matrices[-3:-1] = [torch.cat(matrices[-3:-1], 1)]
        values = torch.cat([matrix.flatten() for matrix in matrices])
        (folder / f"{self.name}.bin").write_bytes(header + values.cpu().numpy().astype("<f2").tobytes())

    def load(self, folder: Path) -> list[Tensor]:
        """What `save` wrote. A layer that the file lacks starts as the identity, which changes no result."""
        words = np.fromfile(folder / f"{self.name}.bin", "<u2")
        channels, layers, filters = (int(word) for word in words[:3])
        stored = replace(self, dilations=tuple(int(word) for word in words[3 : 3 + layers]))
        shapes = stored.shapes(1)
        shapes[-3:-1] = [(self.filters, self.channels + 1)]
        if (channels, filters) != (self.channels, self.filters):
            raise ValueError(f"{self.name}.bin has {channels} channels and {filters} filters")
        values = torch.from_numpy(words[3 + layers :].view("<f2").astype(np.float32))
        matrices = [part.view(shape) for part, shape in zip(values.split([r * c for r, c in shapes]), shapes)]
        matrices[-2:-1] = matrices[-2].split(self.channels, 1)

        waiting = list(zip(stored.dilations, matrices[1:-4]))
        identity = F.pad(torch.eye(self.channels), (4 * self.channels, 4 * self.channels))
        hidden = [waiting.pop(0)[1] if waiting and waiting[0][0] == d else identity for d in self.dilations]
        if waiting:
            raise ValueError(f"the dilations {stored.dilations} of {self.name}.bin are not among {self.dilations}")
        matrices[1:-4] = hidden
        return [F.pad(w, (0, c - w.shape[1], 0, r - w.shape[0])) for w, (r, c) in zip(matrices, self.shapes(8))]

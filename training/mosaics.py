"""From pictures to what a network sees and must predict. docs/demosaic-learned.md has the formulas."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from pictures import chance, uniform

# Samples that a cell's window reaches beyond the cell.
MARGIN = 2
# The inputs that follow the window: activity, two for colour, contrast and noise.
EXTRAS = 5
# Detail under this share of the level fades out of the inputs.
FLAT = 4e-4
# The pedestal under the square root, in standard deviations of read noise.
PEDESTAL = 5.0
# The share of the noise's variance that denoising takes out of the mean of the squares.
REMOVED_VARIANCE = 0.85
# The most that a measured sample moves, in standard deviations of its noise.
LEASH = 3.0
TINY = 1e-15


@dataclass(frozen=True)
class Layout:
    """X-Trans has two kinds of 3x3 cell, in a chequerboard. They differ by a swap of red and blue."""

    name: str
    pattern: tuple[str, ...]
    cell: int

    @property
    def window(self) -> int:
        return self.cell + 2 * MARGIN

    @property
    def inputs(self) -> int:
        return self.window**2 + EXTRAS

    @property
    def outputs(self) -> int:
        return 3 * self.cell**2

    def colours(self, side: int, device: torch.device) -> Tensor:
        """The colours of a square that starts `MARGIN` samples before a cell."""
        table = torch.tensor([["RGB".index(c) for c in row] for row in self.pattern], device=device)
        steps = (torch.arange(side, device=device) - MARGIN) % len(table)
        return table[steps[:, None], steps]

    def swapped(self, cells: int, device: torch.device) -> Tensor:
        """Which cells of a square have red and blue swapped, as [rows, columns, 1]."""
        steps = torch.arange(cells, device=device)
        return ((steps[:, None] + steps) % 2 == 1)[..., None] & (len(self.pattern) > self.cell)

    def by_site(self, pictures: Tensor) -> Tensor:
        """Pictures without their margins, as [n, rows, columns, site, colour] in each cell's own colours."""
        cells = (pictures.shape[-1] - 2 * MARGIN) // self.cell
        sites = pictures[..., MARGIN:-MARGIN, MARGIN:-MARGIN].reshape(-1, 3, cells, self.cell, cells, self.cell)
        sites = sites.permute(0, 2, 4, 3, 5, 1).flatten(3, 4)
        return torch.where(self.swapped(cells, pictures.device)[..., None], sites.flip(-1), sites)


BAYER = Layout("bayer", ("RG", "GB"), 2)
XTRANS = Layout("xtrans", ("GGRGGB", "GGBGGR", "BRGRBG", "GGBGGR", "GGRGGB", "RBGBRG"), 3)


class Capture(NamedTuple):
    """Pictures as a sensor with all three colours at each site would record them."""

    truth: Tensor
    recorded: Tensor
    linear: Tensor
    shot: Tensor
    read: Tensor


class Examples(NamedTuple):
    """Per cell, [n, rows, columns, channels], with the channels padded to a multiple of 8."""

    inputs: Tensor
    # What the inputs were divided by.
    scale: Tensor
    # What to add to the base estimate, and the most that may be added.
    wanted: Tensor
    limit: Tensor
    # What takes it to the darkest root of its colour in the window.
    floor: Tensor
    # An error e in the root is an error e (slope + curve e) in sRGB.
    slope: Tensor
    curve: Tensor


def decode(srgb: Tensor) -> Tensor:
    return torch.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def record(truth: Tensor, linear: Tensor, shot: Tensor, read: Tensor) -> Capture:
    """Counts photons worth `shot` each, if that is not 0, and adds read noise of variance `read`."""
    counted = torch.where(shot > 0, torch.poisson(truth / torch.where(shot > 0, shot, 1)) * shot, truth)
    return Capture(truth, counted + torch.randn_like(truth) * read.sqrt(), linear, shot, read)


def record_clean(srgb: Tensor) -> Capture:
    """As often gamma-encoded as linear: a network is not told which."""
    linear, none = chance(srgb, 0.45), uniform(srgb, 0, 0, 3)
    truth = torch.where(linear, decode(srgb), srgb)
    return Capture(truth, truth, linear, none, none)


def record_noisy(light: Tensor, shot: Tensor) -> Capture:
    """With read noise to match `shot`, and often with white balance gains on both."""
    not_green = (torch.arange(3, device=light.device) != 1).view(3, 1, 1)
    gains = 1 + uniform(light, 0, 1.4, 3) * chance(light, 0.55) * not_green
    read = (shot * 10 ** uniform(light, -0.1, 0.8)).clamp_max(0.025) ** 2
    capture = record(light, chance(light, 1), shot * gains, read * gains**2)
    # Noise is estimated, so the network is told it only roughly.
    error = (uniform(light, -0.17, 0.22) + uniform(light, -0.17, 0.22)).exp()
    return capture._replace(shot=capture.shot * error, read=capture.read * error)


def record_at_any_iso(srgb: Tensor) -> Capture:
    """In order of `shot`, from 0.00005 to 0.02, and more often high, where there is more to learn."""
    return record_noisy(decode(srgb), 10 ** (-4.3 + 2.6 * uniform(srgb, 0, 1).sort(0).values ** 0.7))


def examples(capture: Capture, layout: Layout, dtype: torch.dtype) -> Examples:
    """The pictures' side must be a whole number of cells and two margins."""
    n, _, side, _ = capture.truth.shape
    cell, device = layout.cell, capture.truth.device
    cells = (side - 2 * MARGIN) // cell
    swapped = layout.swapped(cells, device)

    def by_cell(per_colour: Tensor) -> Tensor:
        per_colour = per_colour.view(n, 1, 1, 3)
        return torch.where(swapped, per_colour.flip(-1), per_colour)

    pedestal = PEDESTAL * capture.read.sqrt()
    mosaic = (capture.recorded + pedestal).gather(1, layout.colours(side, device).expand(n, 1, side, side))[:, 0]
    roots = mosaic.sign() * mosaic.abs().sqrt()
    window = roots.unfold(1, layout.window, cell).unfold(2, layout.window, cell).flatten(3)
    colours = layout.colours(layout.window, device)
    by_colour = [window[..., colours.flatten() == c] for c in range(3)]
    mean = torch.stack([own.mean(-1) for own in by_colour], -1)
    darkest = torch.stack([own.amin(-1) for own in by_colour], -1)
    detail = window - mean[..., colours.flatten()]
    activity = detail.abs().mean(-1, keepdim=True)

    pedestal = by_cell(pedestal)
    darkness = pedestal / torch.maximum(mean**2, pedestal).clamp_min(TINY**2)
    variance = torch.lerp(by_cell(capture.shot) / 4, pedestal / (4 * PEDESTAL**2), darkness)
    sigma = variance.sqrt().mean(-1, keepdim=True)
    level = mean.abs()
    total = level.sum(-1, keepdim=True) + activity + TINY
    hue = 3 * (level[..., ::2] - level[..., 1:2]) / total
    ratios = [torch.ones_like(total), hue, 8 * activity / total, 3 * sigma / (sigma + activity + TINY)]
    scale = activity + FLAT * total
    inputs = torch.cat([detail, activity * torch.cat(ratios, -1)], -1) / scale

    # From here on: [n, rows, columns, site, colour].
    truth = layout.by_site(capture.truth)
    lift = REMOVED_VARIANCE * variance * (1.5 * activity / (sigma + TINY)).clamp_max(1)
    target = (truth + (pedestal - lift)[..., None, :]).relu().sqrt()
    inner = slice(MARGIN, -MARGIN)
    base = mean[..., None, :] + detail.unflatten(-1, colours.shape)[..., inner, inner].flatten(3)[..., None]
    measured = F.one_hot(colours[inner, inner].flatten(), 3).bool()
    limit = torch.where(measured, LEASH * variance.sqrt()[..., None, :], 1e4)

    linear = capture.linear[..., None]
    srgb_slope = torch.minimum(25.84 * target + 0.3, 0.88 * (target + 1e-3) ** (-1 / 6))
    slope = torch.where(linear, srgb_slope, 2 * target + 0.03)

    def packed(values: Tensor) -> Tensor:
        values = values.flatten(3).to(dtype)
        return F.pad(values, (0, -values.shape[-1] % 8))

    curve = (~capture.linear).to(dtype)
    wanted, floor = packed(target - base), packed(darkest[..., None, :] - base)
    return Examples(packed(inputs), scale.to(dtype), wanted, packed(limit), floor, packed(slope), curve)

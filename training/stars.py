"""Star fields, and what a network must get right in them besides each pixel: the light in each colour, and the rim."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from mosaics import PEDESTAL, Capture, Layout, record, record_noisy
from network import RIM
from pictures import chance, uniform

STARS = 28
# The errors in sRGB that count as much as losing all of a colour's light, and as a root that is 1 under the sky's.
FLUX_COST = 0.2
DIP_COST = 3.0
TINTS = [(1.0, 1.0, 1.0), (0.5, 1.0, 0.8), (0.8, 1.0, 0.4), (0.4, 1.0, 0.5)]


class Sky(NamedTuple):
    """Per cell, [n, rows, columns, site and colour], but for `light`."""

    root: Tensor
    # How far the root is over the sky's.
    height: Tensor
    # The stars' light in each colour, [n, 3], raised where noise would swamp it.
    light: Tensor


def shine(like: Tensor, side: int, fwhm: Tensor, peaks: Tensor, wings: Tensor) -> Tensor:
    """Stars at random places with `peaks` of [n, stars, 3]: Gaussians, plus a share of Moffat's profile."""
    steps = torch.arange(side, device=like.device)
    count = peaks.shape[1]
    x, y = steps - uniform(like, 0, side, count), steps[:, None] - uniform(like, 0, side, count)
    # Poor tracking draws stars out.
    stretch, shear = (uniform(like, -0.25, 0.25, 2) * chance(like, 0.4)).split(1, 1)
    squares = ((x * stretch.exp() + shear * y) ** 2 + (y / stretch.exp()) ** 2) * (2 / fwhm) ** 2
    moffat = (1 + squares * (2 ** (1 / 3) - 1)) ** -3
    return torch.einsum("nsyx,nsc->ncyx", torch.lerp((-math.log(2) * squares).exp(), moffat, wings), peaks)


def fields(count: int, side: int, device: torch.device) -> Capture:
    """Stars 1.2 to 4 pixels wide, of many colours and brightnesses, with and without white balance and noise."""
    like = torch.empty(count, device=device)
    red_to_blue = torch.tensor([1.0, 0, -1], device=device)
    unbalanced = (uniform(like, -1, 0.1, 3) * chance(like, 0.6)).flatten(1) * red_to_blue.abs()
    # Where a field's stars are alike, an error in their colour adds up and does not cancel.
    warmth = uniform(like, -0.35, 0.35) + uniform(like, -0.4, 0.4, STARS) * chance(like, 0.4)
    colours = (warmth[..., 0] * red_to_blue + unbalanced[:, None]).exp()
    brightness = 10 ** (uniform(like, -1.3, 0) - uniform(like, 0, 1, STARS) * uniform(like, -1, 1.5).relu())
    fwhm = 1.2 * (4 / 1.2) ** uniform(like, 0, 1) ** 1.5
    stars = shine(like, side, fwhm, colours * brightness[..., 0], uniform(like, -1, 1).relu())
    sky = 10 ** uniform(like, -2.9, -1.3) * uniform(like, -0.5, 0.2, 3).exp()
    return record_noisy((stars + sky).clamp_max(1), 10 ** uniform(like, -5.3, -3.2) * chance(like, 0.65))


def validation(fwhm: float, count: int, side: int, device: torch.device) -> Capture:
    """Bright stars of one width, in each of `TINTS` by turns, over a dark sky, as a cooled camera records them."""
    like = torch.empty(count, device=device)
    tints = torch.tensor(TINTS, device=device).repeat(count // len(TINTS), 1)
    peaks = (uniform(like, 0.3, 0.45)[..., 0] * tints[:, None]).expand(count, 12, 3)
    light = shine(like, side, uniform(like, fwhm, fwhm), peaks, uniform(like, 0, 0)) + uniform(like, 0.003, 0.012, 3)
    ones = uniform(like, 1, 1, 3)
    return record(light, chance(like, 1), ones * 1.5e-5, ones * 2e-9)


def sky(capture: Capture, layout: Layout) -> Sky:
    pedestal, dark = PEDESTAL * capture.read.sqrt(), capture.truth.amin((2, 3), keepdim=True)
    root = (capture.truth + pedestal).sqrt()
    noise = (capture.shot * capture.truth + capture.read).sum((2, 3)).sqrt()
    light = (capture.truth - dark).sum((2, 3)) + 10 * noise + 1e-3
    return Sky(layout.by_site(root).flatten(3), layout.by_site(root - (dark + pedestal).sqrt()).flatten(3), light)


def faults(error: Tensor, sky: Sky, layout: Layout) -> tuple[Tensor, Tensor]:
    """From the roots' errors: the share of each colour's light that is gained, and how far each root is under the sky."""
    inner = (slice(None), slice(RIM, -RIM), slice(RIM, -RIM))
    error = error[inner][..., : layout.outputs].float()
    gained = (error * (2 * sky.root[inner] + error)).unflatten(-1, (-1, 3)).sum(3)
    gained = torch.where(layout.swapped(gained.shape[1], error.device), gained.flip(-1), gained)
    return gained.sum((1, 2)) / sky.light, (-error - sky.height[inner]).relu()


def penalties(error: Tensor, sky: Sky, layout: Layout) -> Tensor:
    """One per picture, to add to its mean squared error."""
    gained, dips = faults(error, sky, layout)
    # Fourth powers, since the deepest dips are the ones that show.
    return (FLUX_COST * gained).square().mean(1) + ((DIP_COST * dips).pow(4).mean((1, 2, 3)) + 1e-14).sqrt()

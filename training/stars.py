"""Star fields, and what a network must get right in them besides each pixel: the light in each colour, and the rim."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from mosaics import PEDESTAL, Capture, Layout, record, record_noisy
from network import RIM
from pictures import chance, uniform

# Two Fibonacci numbers.
STARS, LATTICE_STRIDE = 34, 21
# Both patterns repeat after this many samples.
PERIOD = 6
# One electron to a code of 16 bits.
COOLED_SHOT = 1.5e-5
# Noise under this goes unnoticed, and the network is told that there is none.
FAINTEST_NOISE = 4e-5
# The errors in sRGB that count as much as losing all of a colour's light, and as a root that is 1 under the sky's.
FLUX_COST = 0.2
DIP_COST = 8.0
TINTS = [(1.0, 1.0, 1.0), (0.5, 1.0, 0.8), (0.8, 1.0, 0.4), (0.4, 1.0, 0.5)]


class Sky(NamedTuple):
    """Per cell, [n, rows, columns, site and colour], but for `light` and `speckle`."""

    root: Tensor
    # How far the root is over the sky's.
    height: Tensor
    # The stars' light in each colour, [n, 3], raised where noise would swamp it.
    light: Tensor
    # How far noise alone takes a root under the sky's, [n, 1, 1, 1].
    speckle: Tensor


def places(like: Tensor, side: int, stride: int) -> Tensor:
    """One coordinate of each star: in any period of the pattern, and within it on a Fibonacci lattice."""
    phase = (torch.arange(STARS, device=like.device).view(-1, 1, 1) * stride / STARS + uniform(like, 0, 1)) % 1
    return PERIOD * (uniform(like, 2, side // PERIOD - 2, STARS).floor() + phase)


def shine(like: Tensor, side: int, fwhm: Tensor, wings: Tensor) -> Tensor:
    """A plane of stars of peak 1: Gaussians, plus a share of Moffat's profile.

    One sharp star's colour cannot be known, and the guess with the least error leans to grey. So a field's stars are
    alike and meet the pattern in all phases evenly: chance cancels in their sum, and only such a bias is left.
    """
    steps = torch.arange(side, device=like.device)
    x, y = steps - places(like, side, 1), steps[:, None] - places(like, side, LATTICE_STRIDE)
    # Poor tracking draws stars out.
    stretch, shear = (uniform(like, -0.25, 0.25, 2) * chance(like, 0.4)).split(1, 1)
    squares = ((x * stretch.exp() + shear * y) ** 2 + (y / stretch.exp()) ** 2) * (2 / fwhm) ** 2
    moffat = (1 + squares * (2 ** (1 / 3) - 1)) ** -3
    return torch.lerp((-math.log(2) * squares).exp(), moffat, wings).sum(1, keepdim=True)


def fields(count: int, side: int, device: torch.device) -> Capture:
    """Stars 1.4 to 4 pixels wide, of many colours and brightnesses, with and without white balance and noise."""
    like = torch.empty(count, device=device)
    red_to_blue = torch.tensor([1.0, 0, -1], device=device).view(3, 1, 1)
    unbalanced = uniform(like, -0.9, 0, 3) * chance(like, 0.7) * red_to_blue.abs()
    colours = (uniform(like, -0.3, 0.3) * red_to_blue + unbalanced).exp()
    brightness = 10 ** (-0.1 - 1.6 * uniform(like, 0, 1) ** 1.5)
    fwhm = 1.4 * (4 / 1.4) ** uniform(like, 0, 1) ** 2
    stars = shine(like, side, fwhm, uniform(like, -1, 1).relu()) * colours * brightness
    sky = 10 ** uniform(like, -2.7, -1.3) * uniform(like, -0.5, 0.2, 3).exp()
    shot = 10 ** uniform(like, -5.6, -3.2)
    capture = record_noisy((stars + sky).clamp_max(1), shot)
    told = shot > FAINTEST_NOISE
    return capture._replace(shot=capture.shot * told, read=capture.read * told)


def validation(fwhm: float, count: int, side: int, device: torch.device) -> Capture:
    """Bright stars of one width, in each of `TINTS` by turns, over a dark sky, as a cooled camera records them."""
    like = torch.empty(count, device=device)
    tints = torch.tensor(TINTS, device=device).repeat(count // len(TINTS), 1)[..., None, None]
    stars = shine(like, side, uniform(like, fwhm, fwhm), uniform(like, 0, 0)) * tints * uniform(like, 0.3, 0.45)
    none = uniform(like, 0, 0, 3)
    capture = record(stars + uniform(like, 0.003, 0.012, 3), chance(like, 1), none + COOLED_SHOT, none + 2e-9)
    return capture._replace(shot=none, read=none)


def sky(capture: Capture, layout: Layout) -> Sky:
    pedestal, dark = PEDESTAL * capture.read.sqrt(), capture.truth.amin((2, 3), keepdim=True)
    root = (capture.truth + pedestal).sqrt()
    noise = (capture.shot * capture.truth + capture.read).sum((2, 3)).sqrt()
    light = (capture.truth - dark).sum((2, 3)) + 10 * noise + 1e-3
    sky_root, darkest = (dark + pedestal).sqrt(), capture.recorded.amin((2, 3), keepdim=True)
    speckle = (sky_root - (darkest + pedestal).relu().sqrt()).amin(1, keepdim=True)
    return Sky(layout.by_site(root).flatten(3), layout.by_site(root - sky_root).flatten(3), light, speckle)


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
    dips = (dips - sky.speckle).relu()
    # Fourth powers, since the deepest dips are the ones that show.
    return (FLUX_COST * gained).square().mean(1) + ((DIP_COST * dips).pow(4).mean((1, 2, 3)) + 1e-14).sqrt()

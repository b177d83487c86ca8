"""Training pictures: tiles of photographs and of synthetic scenes, and random patches cut from them."""

import math
import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

TILE = 192
TILE_STEP = 32
# The side of the corner of each lossless photograph that is kept for validation.
HELD_OUT = 124
SUPERSAMPLING = 3
LABELS = 256
SYNTHETIC_SHARE = 0.35
LUMA = (0.299, 0.587, 0.114)


@dataclass
class Photographs:
    """sRGB code values, [n, 3, side, side]."""

    tiles: Tensor
    held_out: Tensor


def read_photographs(folder: Path) -> Photographs:
    """Cuts the files of sources.toml into overlapping tiles, none of which touches a held-out corner."""
    tiles, held_out = [], []
    for source in tomllib.loads(Path(__file__).with_name("sources.toml").read_text())["photographs"]:
        for name in source["files"]:
            for shrink in source["shrink"]:
                image = Image.open(folder / name).convert("RGB")
                image = image.resize((image.width // shrink, image.height // shrink), Image.Resampling.LANCZOS)
                picture = torch.from_numpy(np.array(image)).permute(2, 0, 1)
                corner = HELD_OUT if shrink == 1 else 0
                if corner:
                    held_out.append(picture[:, -corner:, -corner:])
                for y in range(0, image.height - TILE + 1, TILE_STEP):
                    for x in range(0, image.width - TILE + 1, TILE_STEP):
                        if y + TILE <= image.height - corner or x + TILE <= image.width - corner:
                            tile = picture[:, y : y + TILE, x : x + TILE]
                            # Smooth tiles teach little, so detailed ones are listed up to five times.
                            tiles += [tile] * min(1 + int(tile[1, ::4].float().diff().abs().mean() / 2.5), 5)
    return Photographs(torch.stack(tiles), torch.stack(held_out))


def draw_labels(seed: int) -> NDArray[np.uint8]:
    """A dead-leaves scene as a map of labels: discs, boxes, slivers, fences and text with power-law sizes."""
    rng = random.Random(seed)
    side = TILE * SUPERSAMPLING
    image = Image.new("L", (side, side))
    draw = ImageDraw.Draw(image)
    draw.fontmode = "1"
    smallest = SUPERSAMPLING * math.exp(rng.uniform(0.3, 3.0))
    # Built scenes have their edges near two axes; natural ones have them anywhere.
    built = rng.random() < 0.5
    axis = rng.gauss(0, 0.08) if rng.random() < 0.7 else rng.uniform(0, math.pi)
    kinds = [0.5, 4, 1, 2, 0.8, 0.15] if built else [4, 0.5, 3, 3 * rng.random(), 0.02, 0.01]
    font = ImageFont.load_default(rng.randint(7, 24) * SUPERSAMPLING)

    def box(x: float, y: float, length: float, width: float, angle: float, label: int) -> None:
        c, s = math.cos(angle), math.sin(angle)
        corners = [(length, width), (length, -width), (-length, -width), (-length, width)]
        draw.polygon([(x + u * c - v * s, y + u * s + v * c) for u, v in corners], fill=label)

    for _ in range(min(2500, int(0.3 * (side / smallest) ** 2) + 8)):
        x, y, label = rng.uniform(0, side), rng.uniform(0, side), rng.randrange(LABELS)
        radius = min(smallest / math.sqrt(1 - rng.random()), side / 3)
        angle = axis + rng.randrange(2) * math.pi / 2 + rng.gauss(0, 0.02) if built else rng.uniform(0, math.pi)
        kind = rng.choices(["disc", "box", "shard", "line", "fence", "text"], kinds)[0]
        if kind == "disc":
            draw.ellipse([x - radius, y - radius, x + radius, y + radius], fill=label)
        elif kind == "box":
            box(x, y, radius * 1.5, radius * rng.uniform(0.2, 1), angle, label)
        elif kind == "shard":
            draw.polygon([(rng.gauss(x, radius), rng.gauss(y, radius)) for _ in range(3)], fill=label)
        elif kind == "line":
            box(x, y, radius * 3, SUPERSAMPLING * rng.uniform(0.2, 1.3), angle, label)
        elif kind == "fence":
            pitch, duty = SUPERSAMPLING * rng.uniform(2, 7), rng.uniform(0.12, 0.35)
            for i in range(min(int(3 * radius / pitch) + 1, 24)):
                dx, dy = -i * pitch * math.sin(angle), i * pitch * math.cos(angle)
                box(x + dx, y + dy, radius * 1.5, pitch * duty, angle, label)
        else:
            draw.text((x, y), "".join(chr(rng.randrange(48, 123)) for _ in range(8)), fill=label, font=font)
    return np.array(image)


def uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """One random number per picture of `like`, or per channel."""
    return torch.rand(len(like), channels, 1, 1, device=like.device) * (high - low) + low


def chance(like: Tensor, probability: float) -> Tensor:
    return uniform(like, 0, 1) < probability


def luma(rgb: Tensor) -> Tensor:
    return rgb[:, :1] * LUMA[0] + rgb[:, 1:2] * LUMA[1] + rgb[:, 2:] * LUMA[2]


def blur(pictures: Tensor, amount: Tensor | float) -> Tensor:
    """The separable filter [amount, 1 - 2 amount, amount]; a negative amount sharpens."""
    p = F.pad(pictures, (1, 1, 1, 1), mode="replicate")
    p = p[..., 1:-1] + amount * (p[..., :-2] + p[..., 2:] - 2 * p[..., 1:-1])
    return p[..., 1:-1, :] + amount * (p[..., :-2, :] + p[..., 2:, :] - 2 * p[..., 1:-1, :])


def paint(labels: Tensor, photographs: Tensor) -> Tensor:
    """Fills each label with a colour from a photograph, shaded by a photograph's texture or a zone plate."""
    n, side, device = len(labels), labels.shape[-1], labels.device
    index = labels.long().flatten(1)

    def spread(values: Tensor) -> Tensor:
        return values.gather(1, index).view(n, 1, side, side)

    def per_label(low: float, high: float) -> Tensor:
        return torch.rand(n, LABELS, device=device) * (high - low) + low

    def any_tiles(*shape: int) -> Tensor:
        return torch.randint(len(photographs), shape, device=device)

    # A scene takes its colours from three tiles, so that they go together as in a photograph.
    palette = any_tiles(n, 3).gather(1, per_label(0, 2.99).long())
    colours = photographs[palette, :, per_label(0, TILE - 1).long(), per_label(0, TILE - 1).long()] / 255
    colours = colours * per_label(0.6, 1.35)[..., None]
    vivid = per_label(0, 1) < uniform(labels, -0.4, 0.4).view(n, 1)
    colours = torch.where(vivid[..., None], torch.rand_like(colours), colours)
    picture = torch.cat([spread(colours[..., c]) for c in range(3)], 1)

    x = torch.arange(side, device=device).view(1, 1, 1, side) / SUPERSAMPLING
    y = x.transpose(2, 3)
    fine = F.interpolate(photographs[any_tiles(n)] / 255, scale_factor=SUPERSAMPLING, mode="bicubic")
    fine = (fine + 0.15) / (F.interpolate(F.avg_pool2d(fine, 24), size=side, mode="bilinear") + 0.15) - 1
    texture = torch.lerp(luma(fine).expand_as(fine), fine, uniform(labels, 0, 0.7)) * spread(per_label(-1.2, 1.2))
    # Rings about a far centre: a grating whose frequency drifts, up to about 0.5 cycles a pixel.
    distance = (x - spread(per_label(-200, 400))) ** 2 + (y - spread(per_label(-200, 400))) ** 2
    rings = torch.sin(distance * spread(per_label(0.001, 0.0045)))
    ringed = per_label(0, 1) < uniform(labels, -0.3, 0.3).view(n, 1)
    picture = (picture * (1 + texture + rings * spread(ringed * per_label(0.05, 0.6)))).clamp(0, 1)

    # The lens and the photosite average light, not code values.
    light = blur(blur(picture**2.2, uniform(labels, 0.1, 0.33)), uniform(labels, 0, 0.33))
    return (F.avg_pool2d(light, SUPERSAMPLING) ** (1 / 2.2) * 255).round().byte()


def cut(tiles: Tensor, count: int, side: int) -> Tensor:
    """Patches in any of the eight orientations; half are also turned and scaled, which resamples them."""
    chosen = tiles[torch.randint(len(tiles), (count,), device=tiles.device)].float()
    exact = chance(chosen, 0.5)
    angle = uniform(chosen, 0, 4).floor() * (math.pi / 2)
    angle = angle + ~exact * uniform(chosen, -0.8, 0.8) * torch.where(chance(chosen, 0.5), 1, 0.1)
    scale = torch.where(exact, 1, uniform(chosen, -0.15, 0.45).exp())
    shift = (uniform(chosen, -0.5, 0.5, 2) * (TILE - side * scale)).round()
    steps = torch.arange(side, device=tiles.device) - (side - 1) / 2
    u, v = steps.view(1, 1, 1, side) * torch.where(chance(chosen, 0.5), scale, -scale), steps.view(side, 1) * scale
    grid = torch.cat([u * angle.cos() - v * angle.sin(), u * angle.sin() + v * angle.cos()], 1) + shift
    grid = grid.permute(0, 2, 3, 1) * (2 / TILE)
    return F.grid_sample(chosen, grid, mode="bicubic", padding_mode="reflection", align_corners=False) / 255


def vary(rgb: Tensor) -> Tensor:
    """Changes colour, tone, sharpness and grain, so that a few dozen photographs stand for many cameras."""
    order = torch.rand(len(rgb), 3, 1, 1, device=rgb.device).argsort(1).expand_as(rgb)
    rgb = torch.where(chance(rgb, 0.35), rgb.gather(1, order), rgb)
    rgb = rgb * (uniform(rgb, -0.25, 0.25, 3) * chance(rgb, 0.5) + uniform(rgb, -0.2, 0.2)).exp()
    # Shading and surface colour are unrelated: some patches take on another's texture.
    shading = luma(rgb.roll(1, 0).mT).relu() + 0.15
    shading = shading / F.avg_pool2d(shading, 7, 1, 3, count_include_pad=False)
    rgb = rgb * shading ** (uniform(rgb, -1.2, 1.2) * chance(rgb, 0.25))
    grey = luma(rgb)
    chroma = (rgb - grey) * uniform(rgb, -0.7, 0.6).exp()
    # Lenses and film resolve colour less finely than brightness, each by its own amount.
    softening = uniform(rgb, 0.08, 0.28) * chance(rgb, 0.5)
    chroma = blur(blur(chroma, softening), softening * uniform(rgb, 0, 1))
    chroma = blur(chroma, softening * chance(rgb, 0.3))
    grey = blur(grey, uniform(rgb, -0.12, 0) * chance(rgb, 0.4))
    rgb = blur(grey + chroma, uniform(rgb, 0, 0.25) * chance(rgb, 0.15))
    # Axial chromatic aberration: each colour has a focus of its own.
    rgb = blur(rgb, uniform(rgb, -0.06, 0.15, 3) * chance(rgb, 0.15))
    # Lateral chromatic aberration: red and blue shift by a fraction of a pixel against green.
    aberrant = chance(rgb, 0.15) * (torch.arange(3, device=rgb.device).view(3, 1, 1) != 1)
    for axis in (2, 3):
        rgb = rgb + (rgb.roll(1, axis) - rgb.roll(-1, axis)) * (uniform(rgb, -0.12, 0.12, 3) * aberrant)
    rgb = rgb + torch.randn_like(grey) * uniform(rgb, -0.008, 0.012).relu()
    rgb = rgb + blur(torch.randn_like(rgb), uniform(rgb, 0, 0.25)) * uniform(rgb, -0.01, 0.01).relu()
    return (rgb.clamp(0, 1) ** uniform(rgb, -0.2, 0.2).exp() * 255).round() / 255


def patches(photographs: Tensor, synthetic: Tensor, count: int, side: int) -> Tensor:
    """`count` sRGB patches in 0..1, in random order."""
    drawn = round(count * SYNTHETIC_SHARE)
    # One more pixel on each side takes the filters' edge effects.
    rgb = vary(torch.cat([cut(photographs, count - drawn, side + 2), cut(synthetic, drawn, side + 2)]))
    return rgb[torch.randperm(count, device=rgb.device), :, 1:-1, 1:-1]

"""Tall grey pages to cut training frames from: prose, tables, cards, chats, pictures and microscope slides."""

from collections.abc import Callable
from functools import cache
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Grey = NDArray[np.uint8]

WIDTH, HEIGHT = 1000, 3000
# Debian's fonts-dejavu-core.
FONTS = ("DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf", "DejaVuSans-Bold.ttf", "")
SIZES = (11, 13, 14, 16, 16, 20, 26, 32, 42)
LETTERS = "eeetttaaooiinnsshrrdlcumwfgypbvk"
WORDS = ["".join(Random(i).choices(LETTERS, k=Random(-i).randint(1, 9))) for i in range(1, 250)]


@cache
def load_font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(name, size) if name else ImageFont.load_default(size)


@cache
def glyph(character: str, name: str, size: int) -> Grey:
    font = load_font(name, size)
    image = Image.new("L", (max(round(font.getlength(character)), 1), size * 5 // 4))
    ImageDraw.Draw(image).text((0, 0), character, 255, font)
    return np.array(image)


class Pen:
    """A font, and the levels of ink and paper."""

    def __init__(self, dice: Random, paper: int | None = None, size: int | None = None) -> None:
        self.font, self.size = dice.choice(FONTS), size or dice.choice(SIZES)
        self.paper = dice.choice([255, 255, 255, 245, 30, 16]) if paper is None else paper
        contrast = dice.choice([255, 220, 200, 150, 100])
        self.ink = max(self.paper - contrast, 0) if self.paper > 128 else min(self.paper + contrast, 255)
        self.line = int(self.size * dice.uniform(1.3, 1.8))

    def write(self, image: Grey, x: int, y: int, text: str) -> None:
        cover = np.hstack([glyph(character, self.font, self.size) for character in text])
        x, y = max(x, 0), max(y, 0)
        under = image[y : y + cover.shape[0], x : x + cover.shape[1]]
        alpha = cover[: under.shape[0], : under.shape[1]] * np.float32(1 / 255)
        under[:] = under + (np.float32(self.ink) - under) * alpha + 0.5


def words(dice: Random, length: float) -> str:
    """About this many characters, with some words far more common than others."""
    text = WORDS[int(len(WORDS) * dice.random() ** 2)]
    while len(text) < length:
        text += " " + WORDS[int(len(WORDS) * dice.random() ** 2)]
    return text


def shade(level: int, by: int) -> int:
    """A level moved towards mid-grey."""
    return max(level - by, 0) if level > 128 else min(level + by, 255)


def prose(dice: Random, width: int = WIDTH, height: int = HEIGHT, pen: Pen | None = None) -> Grey:
    pen = pen or Pen(dice)
    page, y = np.full((height, width), pen.paper, np.uint8), dice.randint(2, 20)
    fill, margin = dice.choice([1.0, 1.0, 0.6, 0.3]), dice.randint(4, max(width // 12, 4))
    while y < height:
        lines = dice.randint(1, 6)
        if dice.random() < 0.15:
            page[y : y + lines * pen.line, margin // 2 : -margin] = shade(pen.paper, dice.randint(6, 30))
        for _ in range(lines):
            pen.write(page, margin, y, words(dice, (width - 2 * margin) / pen.size * 1.6 * fill * dice.uniform(0.5, 1)))
            y += pen.line
        y += int(pen.line * dice.choice([0.5, 1, 1, 3]))
    return page


def table(dice: Random) -> Grey:
    """Its rows differ in a number, and perhaps in more."""
    pen = Pen(dice, size=dice.choice(SIZES[:-1]))
    page, pitch = np.full((HEIGHT, WIDTH), pen.paper, np.uint8), pen.line + dice.randint(2, pen.size)
    step, first, prefix = pen.size * dice.randint(6, 11), dice.randint(1, 9000), dice.choice(["", "#", "No. "])
    variety = dice.choice([[1], [1], [1, 1, 2], [1, 3, 40], [40]])
    columns = [[words(dice, dice.randint(2, 7)) for _ in range(dice.choice(variety))] for _ in range(WIDTH // step)]
    zebra, rule, grid = dice.choice([0, 0, 8, 14]), dice.choice([0, 30, 50, 80]), dice.random() < 0.3
    for row, y in enumerate(range(0, HEIGHT, pitch)):
        page[y : y + pitch] = shade(pen.paper, zebra * (row % 2))
        page[y] = shade(pen.paper, rule)
        for i, column in enumerate(columns):
            text = dice.choice(column) if i else f"{prefix}{first + row}"
            pen.write(page, 12 + i * step, y + (pitch - pen.size) // 2, text)
    if grid:
        page[:, 4::step] = shade(pen.paper, rule)
    return page


def cards(dice: Random) -> Grey:
    """Copies of one card, which may have a title of their own."""
    pen, across = Pen(dice, size=dice.choice(SIZES[:-2])), dice.randint(1, 3)
    page, height = np.full((HEIGHT, WIDTH), pen.paper, np.uint8), dice.randint(90, 420)
    pen.paper = shade(pen.paper, dice.choice([4, 10, 40]))
    card, first = prose(dice, WIDTH // across - 24, height - 20, pen), dice.randint(10, 9000)
    card[: pen.line + 8] = pen.paper
    is_numbered = dice.random() < 2 / 3
    places = [(x, y) for y in range(10, HEIGHT - height, height) for x in range(12, WIDTH - 24, WIDTH // across)]
    for i, (x, y) in enumerate(places):
        paste(page, card, x, y)
        pen.write(page, x + 10, y + 4, f"Item {first + i}" if is_numbered else words(dice, 12))
    return page


def chat(dice: Random) -> Grey:
    pen = Pen(dice)
    page, y = np.full((HEIGHT, WIDTH), pen.paper, np.uint8), 8
    has_times = dice.random() < 0.6
    while y < HEIGHT:
        short = dice.random() < 0.35
        lines = (
            [dice.choice(WORDS[:3])] if short else [words(dice, dice.randint(5, 22)) for _ in range(dice.randint(1, 3))]
        )
        lines += [f"14:{y // 60:02}"] * has_times
        x, width = dice.choice([10, 10, 180]), int(max(map(len, lines)) * pen.size * 0.62) + 20
        page[y : y + len(lines) * pen.line + 12, x : x + width] = shade(pen.paper, 20 if x == 10 else 45)
        for i, line in enumerate(lines):
            pen.write(page, x + 10, y + 6 + i * pen.line, line)
        y += len(lines) * pen.line + 22
    return page


def wash(dice: Random, width: int, height: int, pitch: float) -> Grey:
    """Random levels this many pixels apart, and smooth between."""
    shape = (int(height / pitch) + 2, int(width / pitch) + 2)
    levels = np.random.default_rng(dice.getrandbits(32)).integers(0, 256, shape, np.uint8)
    return np.asarray(cv2.resize(levels, (width, height), interpolation=cv2.INTER_CUBIC))


def picture(dice: Random, width: int = WIDTH, height: int = HEIGHT) -> Grey:
    """Soft shading, shapes with edges, and fine texture, each in a random amount."""
    image = wash(dice, width, height, dice.uniform(25, 120))
    size = dice.uniform(10, 70)
    for _ in range(int(width * height / size**2 * dice.choice([0, 0.1, 0.4, 1]))):
        x, y = dice.uniform(0, width), dice.uniform(0, height)
        corners = [(x + dice.uniform(-size, size), y + dice.uniform(-size, size)) for _ in range(dice.randint(3, 5))]
        cv2.fillPoly(image, [np.array(corners, np.int32)], (dice.randint(0, 255),), cv2.LINE_AA)
    texture = dice.choice([0, 0.05, 0.15, 0.4])
    image = cv2.addWeighted(image, 0.9 - texture, wash(dice, width, height, dice.uniform(2, 7)), texture, 10)
    return np.asarray(cv2.GaussianBlur(image, (0, 0), dice.uniform(0.4, 1.6)))


def slide(dice: Random) -> Grey:
    """Grainy spots on black."""
    spots = np.zeros((HEIGHT, WIDTH), np.uint8)
    for _ in range(dice.randint(600, 4000)):
        centre = (dice.randrange(WIDTH), dice.randrange(HEIGHT))
        cv2.circle(spots, centre, dice.randint(1, 8), (dice.randint(60, 255),), -1)
    spots = cv2.GaussianBlur(spots, (0, 0), dice.uniform(1, 3))
    return np.asarray((spots * (0.3 + wash(dice, WIDTH, HEIGHT, 4) * np.float32(0.6 / 255)) + 10).astype(np.uint8))


def feed(dice: Random) -> Grey:
    """Prose with pictures, which may all keep to one column."""
    page, y = prose(dice), dice.randint(0, 400)
    column = dice.choice([None, (dice.randint(400, WIDTH - 150), dice.randint(20, 120))])
    while y < HEIGHT:
        height = dice.randint(100, 500)
        width, x = column or (dice.randint(200, WIDTH), dice.randint(0, 100))
        paste(page, picture(dice, width, height), x, y)
        y += height + dice.randint(60, 500)
    return page


def paste(image: Grey, part: Grey, x: int, y: int) -> None:
    """Draws what fits of `part`."""
    part = part[max(-y, 0) :, max(-x, 0) :]
    under = image[max(y, 0) :, max(x, 0) :][: part.shape[0], : part.shape[1]]
    under[:] = part[: under.shape[0], : under.shape[1]]


# Each kind of page, and how many of it are drawn.
KINDS: dict[str, tuple[Callable[[Random], Grey], int]] = {
    "prose": (prose, 22),
    "table": (table, 26),
    "cards": (cards, 6),
    "chat": (chat, 12),
    "feed": (feed, 14),
    "picture": (picture, 12),
    "slide": (slide, 3),
}

"""What a screen, a camera and an encoder do to a pair of frames. Each function changes a pair in place."""

from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from pages import Grey, Pen, paste, picture, prose, shade, wash, words


@dataclass
class Pair:
    frames: list[Grey]
    # Where the second frame lies in the first. It may be far outside.
    shift: tuple[float, float]
    # Pairs of one group are fitted on together, or held out together.
    group: str
    tags: list[str] = field(default_factory=list)

    @property
    def size(self) -> tuple[int, int]:
        return min(f.shape[1] for f in self.frames), min(f.shape[0] for f in self.frames)

    @property
    def paper(self) -> int:
        return int(np.median(self.frames[0][::9, ::9]))

    def spot(self, dice: Random) -> list[tuple[int, int]]:
        """One point of the page in each frame, in the overlap if there is one."""
        (width, height), (dx, dy) = self.size, (round(v) for v in self.shift)
        x, y = (int(dice.uniform(max(d, 0), side + min(d, 0))) for d, side in ((dx, width), (dy, height)))
        return [(x, y), (x - dx, y - dy)]


def panel(dice: Random, width: int, height: int, paper: int) -> Grey:
    """A bar, a sidebar or a notice, which often has the page's own colour."""
    level = dice.choice([paper, shade(paper, 10), shade(paper, 25), 255 - paper, dice.randint(0, 255)])
    image = prose(dice, max(width, 16), max(height, 8), Pen(dice, level, dice.choice([12, 14, 18, 24])))
    if dice.random() < 0.4:
        image[[0, -1]] = image[:, [0, -1]] = shade(level, 40)
    return image


def bars(dice: Random, pair: Pair, top: int, bottom: int) -> None:
    """A header and a footer. They may be translucent, show a clock, change their text, or collapse."""
    width, paper = pair.size[0], pair.paper
    on_scrolling = [] if pair.shift == (0, 0) else ["swapped", "collapsing", "collapsing"]
    style = dice.choice(["solid"] * 6 + ["translucent", "translucent", "clock", "clock", *on_scrolling])
    pair.tags.append(f"bars {style}")
    for depth, at_top in ((top, True), (bottom, False)):
        if depth < 8:
            continue
        bar, pen, blur = panel(dice, width, depth, paper), Pen(dice, size=14), dice.choice([1, 15])
        hidden, collapsed = dice.choice([depth, dice.randint(4, depth)]), dice.randrange(2)
        for i, frame in enumerate(pair.frames):
            shown, y = bar.copy(), 0 if at_top else len(frame) - depth
            if style == "translucent":
                shown = cv2.addWeighted(bar, 0.8, cv2.blur(frame[y : y + depth, :width], (blur, blur)), 0.2, 0)
            elif style == "clock" and at_top:
                pen.write(shown, width - 90, 4, f"9:{dice.randint(10, 59)}")
            elif style == "swapped" and at_top:
                shown[depth // 2 :] = bar[0, 0]
                Pen(Random(depth), int(bar[0, 0]), 16).write(shown, 12, depth // 2, words(dice, 14))
            elif style == "collapsing" and i == collapsed:
                y += -hidden if at_top else hidden
            paste(frame, shown, 0, y)


def sidebar(dice: Random, pair: Pair) -> None:
    """It stands still, sticks on the way, scrolls by itself, or marks the current section."""
    (width, height), side = pair.size, int(pair.size[0] * dice.uniform(0.15, 0.45))
    image, left = panel(dice, side, 2 * height, pair.paper), dice.random() < 0.6
    style, lag = dice.choice(["fixed", "fixed", "sticky", "sticky", "marked"]), int(abs(pair.shift[1]) * dice.random())
    pair.tags.append(f"sidebar {style}")
    for i, frame in enumerate(pair.frames):
        start = min(lag, height // 2) if style == "sticky" and (i == 1) == (pair.shift[1] > 0) else 0
        shown = image[start : start + len(frame)].copy()
        if style == "marked":
            y = dice.randrange(height)
            shown[y : y + 24] = 255 - shown[y : y + 24] if lag % 2 else shown[y : y + 24] // 8 * 7
        pair.frames[i] = np.hstack([shown, frame] if left else [frame, shown])[:, : width + side]


def thumb(dice: Random, pair: Pair, top: int, bottom: int) -> None:
    """A scrollbar, beside the page or over it. On a long page the thumb is longer than its share."""
    height, step, paper = pair.size[1], pair.shift[1], pair.paper
    track, view = height - top - bottom, dice.choice([height, height - top - bottom])
    page = (view + abs(step)) * dice.choice([dice.uniform(1, 3), dice.uniform(2, 12), dice.uniform(5, 40)]) + 1
    length, side = int(max(track * view / page, dice.choice([20, 36]))), dice.choice([4, 7, 9, 16])
    start, beside = dice.uniform(0, page - view - abs(step)) + max(-step, 0), dice.random() < 0.6
    level, faded = shade(paper, dice.randint(45, 130)), dice.choice([None] * 8 + [0, 1])
    for i, frame in enumerate(pair.frames):
        if beside:
            frame[top : height - bottom, -side - 6 :] = shade(paper, 6)
        y = top + int((track - length) * (start + i * step) / (page - view))
        if beside or faded != i:
            frame[y : y + length, -side - 3 : -3] = level


def button(dice: Random, pair: Pair) -> None:
    (width, height), radius, level = pair.size, dice.randint(16, 70), dice.randint(40, 220)
    x, y = width - radius - dice.randint(10, 60), height - radius - dice.randint(10, 120)
    for frame in pair.frames[dice.random() < 0.25 :]:
        cv2.circle(frame, (x, y), radius, (level,), -1, cv2.LINE_AA)
        cv2.drawMarker(frame, (x, y), (255,), cv2.MARKER_CROSS, radius * 2 // 3, 2)


def notice(dice: Random, pair: Pair) -> None:
    """A box over both frames, or a toast over one."""
    width, height = pair.size
    box = panel(dice, int(width * dice.uniform(0.2, 0.9)), int(height * dice.uniform(0.05, 0.18)), pair.paper)
    x, y = (
        dice.randint(0, max(width - box.shape[1], 0)),
        int((height - len(box)) * dice.choice([0.02, 0.97, dice.random()])),
    )
    for frame in dice.choice([pair.frames, pair.frames, pair.frames[:1], pair.frames[1:]]):
        paste(frame, box, x, y)


# The outlines of two arrows and a hand, in points.
POINTERS = [
    [(0, 0), (0, 18), (5, 14), (12, 13)],
    [(0, 0), (0, 16), (4, 12), (7, 19), (9, 18), (7, 12), (12, 12)],
    [(5, 0), (8, 0), (8, 6), (16, 8), (16, 16), (14, 21), (6, 21), (0, 11), (2, 9), (5, 12)],
]


def pointer(dice: Random, pair: Pair) -> None:
    """A pointer that rests or moves, in the overlap as often as not."""
    (width, height), scale = pair.size, dice.choice([0.8, 1, 1, 1.3, 1.3, 2])
    shape = np.array(dice.choices(POINTERS, [2, 2, 1])[0]) * scale
    fill, rests, smooth = dice.choice([255, 255, 0]), dice.random() < 0.3, dice.choice([cv2.LINE_8, cv2.LINE_AA])
    at = pair.spot(dice)[dice.randrange(2)]
    for i, frame in enumerate(pair.frames):
        if not rests:
            at = dice.choice([pair.spot(dice)[i], (dice.randrange(width), dice.randrange(height))])
        outline = [(shape + at).round().astype(np.int32)]
        cv2.fillPoly(frame, outline, (fill,), smooth)
        cv2.polylines(frame, outline, True, (255 - fill,), 1, smooth)


def changing_box(dice: Random, pair: Pair) -> None:
    """A video, an advertisement, or pictures that load in place of their placeholders."""
    (width, height), spots = pair.size, pair.spot(dice)
    style = dice.choice(["video", "video", "video", "loading", "loading", "advertisement"])
    w, h = (
        int(width * dice.uniform(0.15, 0.5 if style == "advertisement" else 0.95)),
        int(height * dice.uniform(0.08, 0.4)),
    )
    pair.tags.append(style)
    placeholder, soft = dice.choice([pair.paper, shade(pair.paper, 20), dice.randint(60, 200)]), dice.random() < 0.5
    for i, (frame, (x, y)) in enumerate(zip(pair.frames, spots)):
        box = wash(dice, w, h, max(w / dice.uniform(4, 12), 4)) if soft else picture(dice, w, h)
        if style == "loading" and i == (pair.shift[1] < 0):
            box[:] = placeholder
            if dice.random() < 0.4:
                Pen(dice, placeholder, 16).write(box, w // 3, h // 2, "Loading")
        elif style == "advertisement":
            Pen(dice, size=26).write(box, 8, h // 3, words(dice, 10))
        paste(frame, box, x - w // 2, y - h // 2)


def highlight(dice: Random, pair: Pair) -> None:
    """A row under the pointer, or a link that gains a line."""
    depth, by, width = dice.choice([1, 2, 24, 30, 48]), dice.randint(8, 60), dice.choice([80, 200, 9999])
    for i in dice.choice([[0], [1], [0, 1]]):
        x, y = (max(v, 0) for v in pair.spot(dice)[i])
        part = pair.frames[i][y : y + depth, x if width < 9999 else 0 :][:, :width]
        part[:] = 255 - pair.paper if depth <= 2 else np.clip(part + np.int16(by if pair.paper < 128 else -by), 0, 255)


def spinner(dice: Random, pair: Pair) -> None:
    """A spinner that turns, or a caret that blinks."""
    radius, ink, is_caret = dice.randint(6, 20), (shade(pair.paper, 160),), dice.random() < 0.4
    for i, (frame, (x, y)) in enumerate(zip(pair.frames, pair.spot(dice))):
        if not is_caret:
            cv2.ellipse(frame, (x, y), (radius, radius), dice.uniform(0, 360), 0, 250, ink, 3, cv2.LINE_AA)
        elif i:
            cv2.line(frame, (x, y), (x, y + 2 * radius), ink, 1)


def subtitles(dice: Random, pair: Pair) -> None:
    (width, height), scale, text = pair.size, dice.uniform(0.6, 1.2), words(dice, 30)
    outline = dice.randint(2, 7)
    for frame in pair.frames:
        text = dice.choice([text, words(dice, 30)])
        for level, stroke in ((0, outline), (255, 2)):
            cv2.putText(frame, text, (width // 7, height * 7 // 8), cv2.FONT_HERSHEY_SIMPLEX, scale, (level,), stroke)


def wallpaper(dice: Random, pair: Pair) -> None:
    """A fixed pattern shows through the paper: shading, or small drawings."""
    (width, height), paper = pair.size, pair.paper
    pattern = wash(dice, width, height, dice.choice([4, 10, 60])) // dice.choice([4, 8, 16])
    if dice.random() < 0.7:
        pen, pitch = Pen(dice, 0, dice.choice([20, 32, 42])), dice.randint(40, 80)
        pen.ink, pattern = dice.choice([15, 25, 40, 70, 120]), pattern // 16
        for x, y in ((x, y) for y in range(0, height - 20, pitch) for x in range(0, width - 20, pitch)):
            pen.write(pattern, x + dice.randrange(20), y + dice.randrange(20), dice.choice("&@#%*?$§O"))
    for frame in pair.frames:
        part = frame[:height, :width]
        np.copyto(part, paper - pattern if paper > 128 else paper + pattern, where=part == paper)


def window(dice: Random, pair: Pair) -> None:
    """The frames become a pane of a window that stands still."""
    width, height = pair.size
    around = prose(dice, width + dice.randint(40, 700), height + dice.randint(40, 400))
    x, y = dice.randint(4, around.shape[1] - width), dice.randint(4, len(around) - height)
    around[y - 3 : y + height + 3, x - 3 : x + width + 3] = dice.choice([pair.paper, 140])
    for i, frame in enumerate(pair.frames):
        pair.frames[i] = around.copy()
        paste(pair.frames[i], frame[:height, :width], x, y)


def rescale(dice: Random, pair: Pair) -> None:
    """Scaled down, which leaves a fraction of a pixel in the shift."""
    scale, method = (
        dice.choice([0.5, dice.uniform(0.4, 0.95)]),
        dice.choice([cv2.INTER_AREA, cv2.INTER_AREA, cv2.INTER_LINEAR]),
    )
    scale = max(scale, 0.6) if method == cv2.INTER_LINEAR else scale
    pair.frames = [cv2.resize(frame, None, fx=scale, fy=scale, interpolation=method) for frame in pair.frames]
    pair.shift = (pair.shift[0] * scale, pair.shift[1] * scale)


def enlarge(dice: Random, pair: Pair) -> None:
    """Every pixel doubled or tripled."""
    factor = dice.choice([2, 2, 3])
    pair.frames = [frame.repeat(factor, 0).repeat(factor, 1) for frame in pair.frames]
    pair.shift = (pair.shift[0] * factor, pair.shift[1] * factor)


def camera(dice: Random, pair: Pair) -> None:
    """Noise, a change of exposure, and darker corners."""
    noise, dimming = dice.uniform(0.5, 6), dice.choice([0, 0, 0.3, 0.6])
    for i, frame in enumerate(pair.frames):
        down, across = (1 - dimming * np.linspace(-0.5, 0.5, side, dtype=np.float32) ** 2 for side in frame.shape)
        grain = np.random.default_rng(dice.getrandbits(32)).standard_normal(frame.shape, np.float32)
        lit = frame * (down[:, None] * dice.uniform(0.85, 1.08)) * across + dice.uniform(-6, 6) + grain * noise
        pair.frames[i] = lit.clip(0, 255).astype(np.uint8)


def compress(dice: Random, pair: Pair) -> None:
    usual = dice.choice([dice.randint(70, 95), dice.randint(25, 90)])
    for i, frame in enumerate(pair.frames):
        quality = dice.choice([usual, usual, dice.randint(50, 95)])
        pair.frames[i] = cv2.imdecode(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)


def predict(dice: Random, pair: Pair) -> None:
    """As a video coder does, the second frame copies each block from the first where that is close enough."""
    compress(dice, pair)
    (width, height), (dx, dy) = pair.size, (round(v) for v in pair.shift)
    w, h = (width - abs(dx)) // 16 * 16, (height - abs(dy)) // 16 * 16
    if min(w, h) > 0 and (dx, dy) == pair.shift:
        old, new = (frame[max(s * dy, 0) :, max(s * dx, 0) :][:h, :w] for frame, s in zip(pair.frames, (1, -1)))
        misfit = cv2.resize(cv2.absdiff(old, new), (w // 16, h // 16), interpolation=cv2.INTER_AREA)
        is_skipped = (misfit < 12) & (
            np.random.default_rng(dice.getrandbits(32)).random(misfit.shape) < dice.uniform(0.6, 1)
        )
        np.copyto(new, old, where=is_skipped.repeat(16, 0).repeat(16, 1))

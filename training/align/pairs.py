"""Pairs of frames with a known shift: captured ones, and ones cut from pages and put through a screen."""

import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np

import screens
from pages import KINDS, Grey, Pen, paste, wash, words
from screens import Pair

Effect = Callable[[Random, Pair], None]
# Each effect, and the share of pairs that get it.
OVERLAYS: list[tuple[Effect, float]] = [
    (screens.changing_box, 0.2),
    (screens.highlight, 0.08),
    (screens.spinner, 0.04),
    (screens.button, 0.18),
    (screens.notice, 0.1),
    (screens.pointer, 0.35),
]
# Some screens have all of them at once.
CROWDED = [(effect, min(4 * share, 0.9)) for effect, share in OVERLAYS]
# What may differ between duplicates. Anything larger could be content.
AT_REST: list[tuple[Effect, float]] = [(screens.highlight, 0.25), (screens.spinner, 0.25), (screens.pointer, 0.6)]
CODINGS: list[tuple[Effect, float]] = [
    (screens.rescale, 0.14),
    (screens.camera, 0.06),
    (screens.compress, 0.2),
    (screens.predict, 0.07),
]
# The share of the downward scrolls that are over a gradient.
SOFT = 0.05
# The share of the draws that are as tall as a phone's screen. Half of them do not fit on their page.
TALL = 0.16


def apply(dice: Random, pair: Pair, effects: list[tuple[Effect, float]]) -> None:
    for effect, share in effects:
        if dice.random() < share:
            pair.tags.append(effect.__name__)
            effect(dice, pair)


def read_grey(path: Path) -> Grey | None:
    """None for a picture with transparency or 16 bits."""
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if image.dtype != np.uint8 or (image.ndim == 3 and image.shape[2] == 4 and image[..., 3].min() == 0):
        return None
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image)


def read_video(path: Path, count: int) -> list[Grey]:
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        str(path),
        *["-fps_mode", "passthrough", "-f", "image2pipe", "-c:v", "pgm", "-"],
    ]
    stream = np.frombuffer(subprocess.check_output(command), np.uint8)
    return [cv2.imdecode(part, cv2.IMREAD_GRAYSCALE) for part in stream.reshape(count, -1)]


def captured(folder: Path, seed: int, variants: int) -> Iterator[Pair]:
    """Neighbours in each sequence, frames further apart, and `variants` spoiled copies of each pair of neighbours.

    A sequence is a folder named SITE_ANYTHING. Its truth.json lists `frames`, each with `x`, `y` and a `file`, or else
    names one video in `inputs`.
    """
    for path in sorted(folder.glob("*/truth.json")):
        truth, name = json.loads(path.read_text()), path.parent.name
        entries, dice = truth["frames"], Random(f"{seed} {name}")
        is_video = "file" not in entries[0]
        if is_video and not truth["inputs"][0].endswith(".mp4"):
            continue
        frames = read_video(path.parent / truth["inputs"][0], len(entries)) if is_video else [
            read_grey(path.parent / entry["file"]) for entry in entries[:8]
        ]  # fmt: skip
        site = name.removeprefix("recording_").split("_")[0]
        for i, first in enumerate(frames):
            for j in [i + dice.choice([1, 1, 2, 4, 9])] if is_video else [i + 1, i + 2]:
                second = frames[j] if j < len(frames) else None
                if first is None or second is None or entries[i]["y"] is None or entries[j]["y"] is None:
                    continue
                dx, dy = (entries[j][axis] - entries[i][axis] for axis in "xy")
                is_next = j == i + 1 and not truth["unordered"]
                kind = "video" if is_video else "neighbours" if is_next else "apart"
                yield Pair([first, second], (dx, dy), site, [kind, f"{name}:{i}"])
                for _ in range(variants if kind == "neighbours" else 0):
                    pair = Pair([second.copy(), first.copy()], (-dx, -dy), site, ["spoiled", f"{name}:{i}"])
                    if dice.random() < 0.5:
                        rows = int(len(first) - (len(first) - abs(dy)) * dice.uniform(0.3, 1.1))
                        pair.frames = [frame[: max(rows, 100)] for frame in pair.frames]
                    apply(dice, pair, OVERLAYS + CODINGS)
                    yield pair


def stitched(folder: Path) -> Iterator[tuple[str, Grey]]:
    """The sequences' whole pages, where they have an expected.png, without the columns that no frame shows."""
    for path in sorted(folder.glob("*/expected.png")):
        image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        image = image[:, (image[::4, :, 3] > 0).mean(0) > 0.5]
        if image.shape[1] >= 400 and len(image) >= 1100:
            page, shown = cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_BGRA2GRAY), image[..., 3] > 0
            page[~shown] = np.median(page[::9, ::9][shown[::9, ::9]])
            yield path.parent.name.split("_")[0], page


def row_pitch(page: Grey) -> int:
    """The period at which the page's rows repeat best."""
    profile = page[:1000].mean(1)
    return 12 + int(np.argmin([np.abs(profile[p:] - profile[:-p]).mean() * (1 + p / 200) for p in range(12, 130)]))


def misprint(dice: Random, copies: list[Grey], rows: range) -> bool:
    """Makes two copies of a passage differ in a digit, a word or the end of a line within `rows`."""
    width = copies[0].shape[1]
    for _ in range(12 if dice.random() < 0.5 else 0):
        x, y, w = dice.randrange(width - 120), dice.choice(rows), dice.choice([8, 10, 16, 24, 50])
        blank = np.flatnonzero(np.ptp(copies[0][:, x : x + 120], axis=1) < 8)
        top, end, skip = blank[blank < y].max(initial=-99), blank[blank >= y].min(initial=9999), dice.randint(9, 60)
        old, new = (copies[0][max(top, 0) : end, x + d : x + d + w] for d in (0, skip))
        if 6 < end - top < 50 and top in rows and end in rows and min(old.std(), new.std()) > 20:
            copies[1][top:end, x : x + w] = new
            return int(cv2.absdiff(old, new).max()) > 60
    pen = Pen(dice, int(np.median(copies[0][::5, ::5])), None if len(rows) > 90 else dice.randint(11, 18))
    if len(rows) <= 2 * pen.size:
        return False
    x, y, number = dice.randrange(width * 2 // 3), dice.choice(rows[: -2 * pen.size]), dice.randint(1, 9000)
    label, by = words(dice, 3)[:5], dice.choice([1, 1, 1, 3, 17])
    texts, end = [f"{label} {number + i * by}" for i in range(2)], x + 7 * pen.size
    if dice.random() < 0.4:
        # One line goes on for longer, and the frame's edge may cut it.
        start, end, y = words(dice, dice.randint(3, 30)), width, dice.choice([y, rows.start - 8 - pen.size // 3])
        texts = dice.sample([f"{start} {words(dice, length)}" for length in (1, dice.randint(4, 24))], 2)
    for copy, text in zip(copies, texts):
        line = np.full((pen.line, width), pen.paper, np.uint8)
        pen.write(line, x, 0, text)
        paste(copy, line[:, max(x - 8, 0) : end], max(x - 8, 0), y)
    return not np.array_equal(copies[0], copies[1])


def cut(dice: Random, page: Grey, group: str, kind: str) -> Pair | None:
    """None where the draw does not fit on the page."""
    is_photo, is_small = kind in ("picture", "slide"), dice.random() < 0.25
    width = min(dice.randint(260, 480) if is_small else dice.randint(480, 1000), page.shape[1])
    height = dice.randint(200, 480) if is_small else dice.randint(420, 1000)
    is_tall = not is_photo and dice.random() < TALL
    if is_tall:
        width, height = min(page.shape[1], 1000), dice.randint(1300, 1900)
    # A site's header and its cookie notice may join the browser's bars.
    deepest = dice.choice([0.17, 0.17, 0.17, 0.28])
    top, bottom = (int(height * dice.uniform(0.04, deepest)) * (dice.random() < share) for share in (0.5, 0.35))
    top, bottom = (0, 0) if is_photo else (top, bottom)
    if is_tall:
        top, bottom = max(top, 100), max(bottom, 60)
    view = height - top - bottom
    shares = {"down": 46, "short": 12, "creep": 7, "apart": 15, "still": 9, "repeat": 0 if is_photo or is_tall else 15}
    shares |= {"sideways": 25, "diagonal": 45} if is_photo else {"sideways": 5, "diagonal": 10}
    motion = dice.choices(list(shares), list(shares.values()))[0]
    dx, dy = 0, int(view * dice.uniform(0.05, 0.85))
    if motion in ("sideways", "diagonal"):
        width = min(width, page.shape[1] * 6 // 10)
        dx = int(width * dice.choice([dice.uniform(0, 0.1), dice.uniform(0, 0.88), dice.uniform(0, 0.88)])) + 1
        dy = 0 if motion == "sideways" else dice.choice([dice.randint(1, 20), dy * (width - dx) // width])
        top, bottom = (top, bottom) if motion == "diagonal" else (top * dice.randrange(2), 0)
    steps = {"short": view - dice.randint(14, max(view // 7, 30)), "creep": dice.randint(1, dice.choice([3, 25]))}
    steps["repeat"] = dice.choice([dy, dy, view - dice.randint(42, 100)])
    dy = (steps | {"apart": int(view * dice.choice([1, dice.uniform(1, 1.5)])), "still": 0}).get(motion, dy)
    if kind == "table" and motion in ("down", "short", "apart") and dice.random() < 0.55:
        pitch = row_pitch(page)
        dy = max(dy // pitch + (motion == "apart"), 1) * pitch
    if dy < 0 or dx + width > page.shape[1] or dy + height > len(page):
        return None
    x = dice.randint(0, page.shape[1] - width - dx) * (dx > 0 or (kind != "table" and dice.random() < 0.4))
    y = dice.randint(0, len(page) - height - dy)
    part, tags = page[y : y + dy + height, x : x + dx + width].copy(), [kind, motion]
    shared = range(dy + top, height - bottom)
    if motion == "down" and not is_photo and len(shared) > 80 and dice.random() < 0.3:
        # The overlap is blank or repeats itself, mostly but for one band.
        start, period = dice.choice(shared[:-60]), dice.choice([0, dice.randint(30, 110), dice.randint(30, 110)])
        band, low = part[start : start + dice.randint(25, 60)].copy(), max(dy - height // 6, 0)
        rows = np.arange(low, min(height + height // 6, len(part)))
        part[rows] = part[low + (rows - low) % period] if period else np.median(page[::9, ::9])
        if not period or dice.random() < 0.8:
            part[start : start + len(band)] = band
        tags.append("periodic" if period else "blank")
    if motion == "down" and dice.random() < SOFT:
        # Nothing fixes the shift, but the frames are no duplicates.
        part = wash(dice, part.shape[1], len(part), dice.uniform(100, 600))
        tags.append("soft")
    frames = [part[:height, :width].copy(), part[dy:, dx:].copy()]
    if motion != "still" and np.count_nonzero(cv2.absdiff(frames[0], frames[1])[top : height - bottom] > 24) < 50:
        return None
    if motion == "repeat":
        # The second frame starts with a later copy of the first one's end.
        if not misprint(
            dice, [frames[0][dy:], frames[1][: height - dy]], range(top + 8, height - bottom - dy - 8) or range(1)
        ):
            return None
        dy = height + dice.randint(0, 40)
    elif motion != "still" and dice.random() < (0.4 if motion == "diagonal" else 0.06):
        frames[1] = frames[1][: int(height * dice.uniform(0.65, 1)), : int(width * dice.uniform(0.65, 1))].copy()
        top = bottom = 0
        tags.append("unequal")
    pair = Pair(frames, (dx, dy), group, tags)
    if dice.random() < 0.3:
        pair.frames, pair.shift = frames[::-1], (-dx, -dy)
    if dx and dice.random() < 0.5 and "unequal" not in tags:
        pair.frames, pair.shift = [frame[:, ::-1].copy() for frame in pair.frames], (-pair.shift[0], pair.shift[1])
    dress(dice, pair, is_photo, top, bottom)
    return pair


def dress(dice: Random, pair: Pair, is_photo: bool, top: int, bottom: int) -> None:
    is_still, is_even = pair.shift == (0, 0), "unequal" not in pair.tags
    if "repeat" in pair.tags:
        # Nothing may hide the misprint.
        apply(dice, pair, [(screens.pointer, 0.05)])
    elif is_photo:
        apply(
            dice,
            pair,
            AT_REST if is_still else [(screens.subtitles, 0.4), (screens.notice, 0.2), (screens.pointer, 0.1)],
        )
    else:
        overlays = AT_REST if is_still else dice.choice([OVERLAYS] * 4 + [CROWDED])
        apply(dice, pair, [(screens.wallpaper, 0.5 if pair.tags[0] == "chat" else 0.03), *overlays])
    if top or bottom:
        screens.bars(dice, pair, top, bottom)
    if not is_photo and is_even:
        if dice.random() < 0.4:
            screens.thumb(dice, pair, top, bottom)
            pair.tags.append("thumb")
        is_small = pair.size[0] <= 480
        apply(dice, pair, [(screens.sidebar, 0.2 * (pair.shift[0] == 0)), (screens.window, 0.4 if is_small else 0.02)])
    if max(pair.size) <= 520:
        apply(dice, pair, [(screens.enlarge, 0.25)])
    if is_photo:
        apply(dice, pair, [(screens.rescale, 0.3), (screens.camera, 0.5), (screens.compress, 0.3)])
    else:
        apply(dice, pair, CODINGS[2:3] if "repeat" in pair.tags else CODINGS)
    if is_still and dice.random() < 0.25:
        nudge = (dice.choice([0, dice.uniform(-0.5, 0.5)]), dice.uniform(-0.5, 0.5))
        matrix, frame = np.array([[1, 0, -nudge[0]], [0, 1, -nudge[1]]]), pair.frames[1]
        pair.frames[1] = cv2.warpAffine(frame, matrix, frame.shape[::-1], None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
        pair.shift = nudge
        pair.tags.append("nudged")


def draw_pages(seed: int) -> list[tuple[str, int, Grey]]:
    return [(kind, i, draw(Random(f"{seed} {kind} {i}"))) for kind, (draw, n) in KINDS.items() for i in range(n)]


def generated(folders: list[Path], seed: int, indices: Iterable[int]) -> Iterator[Pair]:
    """A third of the pairs are cut from the folders' pages, and the rest from drawn ones."""
    drawn, real = draw_pages(seed), [page for folder in folders for page in stitched(folder)]
    for index in indices:
        dice, pair = Random(f"{seed} {index}"), None
        while pair is None:
            if real and index % 3 == 0:
                site, page = dice.choice(real)
                pair = cut(dice, page, site, "site")
            else:
                kind, i, page = dice.choice(drawn)
                pair = cut(dice, page, f"{kind}{seed}.{i}", kind)
        pair.tags.append(f"#{seed}.{index}")
        yield pair

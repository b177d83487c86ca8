"""Times OpenCV on the pair of frames of `align/match/vertical`, and prints a JSON row for each method.

Needs numpy and opencv-python. Both methods go from RGBA pixels in memory to the shift, as `match_pair` does.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Rgba = NDArray[np.uint8]
Words = NDArray[np.uint32]

WIDTH, HEIGHT, STEP = 1080, 2400, 1500


def mix(value: Words) -> Words:
    mixed = (value + np.uint32(1)) * np.uint32(0x9E3779B1)
    return np.asarray(((mixed ^ mixed >> 15) * np.uint32(0x85EBCA6B) >> 4).astype(np.uint32))


def prose(rows: int) -> Rgba:
    """The page that crates/bench/src/align/frames.rs draws."""
    y, x = np.arange(rows + 1, dtype=np.uint32)[:, None], np.arange(WIDTH + 1, dtype=np.uint32)
    line, column, dx, dy = y // 42, x // 18, x % 18 // 3, y % 42 // 4
    letter = mix(line * 128 + column) % 48
    written = (mix(line) % 7 != 0) & (column >= 2) & (column < 57 - mix(line + 9) % 12) & (letter < 40)
    ink = (written & (dx < 5) & (dy < 5) & (mix(letter) >> (dy * 5 + dx) & 1 == 1)).astype(np.uint8)
    grey = 250 - 55 * (ink[1:, 1:] + ink[1:, :-1] + ink[:-1, 1:] + ink[:-1, :-1])
    return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGBA))


def read_page(path: Path) -> Rgba:
    page = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGBA)
    return np.asarray(cv2.resize(page, (WIDTH, len(page) * WIDTH // page.shape[1])))


def match_template(first: Rgba, second: Rgba) -> int:
    """The top tenth of the second frame at every row of the first. It looks only straight down, and verifies nothing."""
    a, b = (cv2.cvtColor(frame, cv2.COLOR_RGBA2GRAY) for frame in (first, second[: HEIGHT // 10]))
    return int(cv2.minMaxLoc(cv2.matchTemplate(a, b, cv2.TM_CCOEFF_NORMED))[3][1])


def phase_correlate(first: Rgba, second: Rgba) -> int:
    """It finds the shift only up to a multiple of the height."""
    a, b = (cv2.cvtColor(frame, cv2.COLOR_RGBA2GRAY).astype(np.float32) for frame in (first, second))
    return round(float(cv2.phaseCorrelate(b, a)[0][1])) % HEIGHT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with page.png, as for twinpass-bench")
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()
    page = read_page(args.data / "page.png") if args.data else prose(STEP + HEIGHT)
    methods: dict[str, Callable[[Rgba, Rgba], int]] = {
        "matchTemplate": match_template,
        "phaseCorrelate": phase_correlate,
    }
    for name, method in methods.items():
        times = []
        for _ in range(args.runs + 1):
            start = time.perf_counter()
            found = method(page[:HEIGHT], page[STEP : STEP + HEIGHT])
            times.append(time.perf_counter() - start)
        row = {"peer": f"OpenCV {cv2.__version__} {name}", "threads": cv2.getNumThreads(), "right": found == STEP}
        print(json.dumps({"case": "align/match/vertical", "ms": 1000 * statistics.median(times[1:])} | row))


if __name__ == "__main__":
    main()

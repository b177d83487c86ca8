"""Times Blend2D on the shapes of `twinpass-bench vector/primitives`, and prints our time over its time.

    python vector_blend2d.py PATH/TO/twinpass-bench

Needs the wheel blend2d-python. The time of the same calls with every shape outside the picture is taken off.
"""

import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import blend2d

SIDE = 1024
SHAPES = 1000
RUNS = 9


def star(x: float, y: float, size: int) -> Any:
    path = blend2d.BLPath()
    for n in range(10):
        radius, angle = size * (0.5, 0.25)[n % 2], math.tau * n / 10
        add = path.line_to if n else path.move_to
        add(x + size / 2 + radius * math.cos(angle), y + size / 2 + radius * math.sin(angle))
    path.close()
    return path


def calls(context: Any, kind: str, size: int, shift: float) -> list[tuple[Callable[..., None], tuple[Any, ...]]]:
    image = blend2d.BLImage(size, size)
    painter = blend2d.BLContext(image)
    painter.clear_all()
    painter.set_fill_style((0.5, 0.25, 0.5, 0.5))
    painter.fill_all()
    painter.flush()
    gradient = blend2d.create_linear_gradient(0, 0, SIDE, SIDE)
    for offset, color in ((0.0, (1.0, 0.0, 0.0)), (0.5, (0.0, 1.0, 0.0)), (1.0, (0.0, 0.0, 1.0))):
        gradient.add_stop(offset, (*color, 0.5))
    steps: list[tuple[Callable[..., None], tuple[Any, ...]]] = [(context.clear_all, ())] if shift == 0 else []
    for n in range(SHAPES):
        x, y = (n * step % 1 * (SIDE - size) + shift for step in (0.754877666, 0.569840291))
        style = gradient if kind == "gradients" else (*(n * step % 256 / 255 for step in (37, 91, 53)), 0.5)
        steps.append((context.set_fill_style, (style,)))
        if kind == "discs":
            steps.append((context.fill_circle, (x + size / 2, y + size / 2, size / 2)))
        elif kind == "polygons":
            steps.append((context.fill_path, (star(x, y, size),)))
        elif kind == "images":
            steps.append((context.blit_image, (blend2d.BLPoint(x, y), image)))
        else:
            steps.append((context.fill_rect, (blend2d.BLRect(x, y, size, size),)))
    return [*steps, (context.flush, ())]


def milliseconds(kind: str, size: int, shift: float) -> float:
    picture = blend2d.BLImage(SIDE, SIDE)
    steps = calls(blend2d.BLContext(picture), kind, size, shift)
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        for call, arguments in steps:
            call(*arguments)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    rows = subprocess.run([sys.argv[1], "--json", "vector/primitives"], check=True, capture_output=True, text=True)
    ratios = []
    for row in map(json.loads, rows.stdout.splitlines()):
        kind, size = row["case"].split("/")[2:]
        theirs = milliseconds(kind, int(size), 0) - milliseconds(kind, int(size), 4 * SIDE)
        ratios.append(row["median_ms"] / theirs)
        print(f"{kind:<11}{size:>4}{row['median_ms']:>9.2f} ms  Blend2D{theirs:>9.2f} ms{ratios[-1]:>7.2f}")
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()

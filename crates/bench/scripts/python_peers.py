"""Times the Python package beside its peers, on the CPU, and prints a JSON row for each.

    python_peers.py --raw FILE... --svg FILE... --page PICTURE

Needs twinpass, opencv-python, pillow, rawpy, resvg-py and cairosvg. The page is a tall picture, which is cut into frames.
"""

import argparse
import io
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cairosvg
import cv2
import numpy as np
import rawpy
import resvg_py
from numpy.typing import NDArray
from PIL import Image

import twinpass

SVG_WIDTH = 1080
FRAMES = 4
# The strip of each frame that OpenCV looks for in the one before.
TEMPLATE_ROWS = 200


def measure(case: str, calls: dict[str, Callable[[], object]], repeats: int) -> None:
    """The calls take turns, so that a busy spell slows them alike. The first round is not counted."""
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in calls}
    for _ in range(repeats + 1):
        for name, call in calls.items():
            wall, cpu = time.perf_counter(), time.process_time()
            call()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    for name, rounds in times.items():
        wall_ms, cpu_ms = (round(1e3 * statistics.median(clock), 3) for clock in zip(*rounds[1:], strict=True))
        print(json.dumps({"case": case, "tool": name, "wall_ms": wall_ms, "cpu_ms": cpu_ms}), flush=True)


def rawpy_develop(data: bytes) -> object:
    with rawpy.imread(io.BytesIO(data)) as raw:
        return raw.postprocess(use_camera_wb=True)


def twinpass_png(text: str) -> bytes:
    return twinpass.encode(twinpass.render_svg(text, width=SVG_WIDTH, backend="cpu"))


def opencv_stitch(frames: list[NDArray[Any]]) -> NDArray[Any]:
    greys, parts = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames], [frames[0]]
    for above, below, frame in zip(greys, greys[1:], frames[1:], strict=False):
        shift = int(cv2.matchTemplate(above, below[:TEMPLATE_ROWS], cv2.TM_SQDIFF).argmin())
        parts.append(frame[len(above) - shift :])
    return np.vstack(parts)


def time_stitch(path: Path, repeats: int) -> None:
    page = np.asarray(Image.open(path).convert("RGB"))
    # Each frame overlaps the next by a third.
    step = min(1600, 2 * len(page) // (2 * FRAMES + 1))
    frames = [page[step * index :][: step * 3 // 2].copy() for index in range(FRAMES)]
    calls: dict[str, Callable[[], Any]] = {
        "twinpass": lambda: twinpass.stitch(frames, backend="cpu").image,
        "OpenCV": partial(opencv_stitch, frames),
    }
    for name, call in calls.items():
        if not np.array_equal(call(), page[: step * (FRAMES - 1) + len(frames[-1])]):
            raise SystemExit(f"{name} stitches {path} wrongly")
    measure(f"{FRAMES} frames of {frames[0].shape[1]}x{len(frames[0])}", calls, repeats)


def time_smallest_calls() -> None:
    """A whole call on a few pixels bounds what the binding adds to each call."""
    depth, motion = np.ones((8, 8), np.float32), np.ones((8, 8, 2), np.float32)
    mosaic, svg = np.zeros((8, 8), np.uint8), b'<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>'
    calls: dict[str, Callable[[], object]] = {
        "demosaic": partial(twinpass.demosaic, mosaic, "RGGB", method="bilinear", noise="off"),
        "render_svg": partial(twinpass.render_svg, svg),
        "dilate": partial(twinpass.dilate, depth, motion, depth_kind="linear"),
        "stitch": partial(twinpass.stitch, [mosaic]),
    }
    measure("8x8 pixels", calls, 200)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for option in ("--raw", "--svg", "--page"):
        parser.add_argument(option, type=Path, nargs="*", default=[])
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    for path in args.raw:
        data = path.read_bytes()
        calls: dict[str, Callable[[], object]] = {
            "twinpass": partial(twinpass.develop, data, backend="cpu"),
            "rawpy": partial(rawpy_develop, data),
        }
        measure(path.name, calls, args.repeats)
    for path in args.svg:
        text = path.read_text()
        calls = {
            "twinpass": partial(twinpass_png, text),
            "resvg-py": partial(resvg_py.svg_to_bytes, svg_string=text, width=SVG_WIDTH),
            "cairosvg": partial(cairosvg.svg2png, text.encode(), output_width=SVG_WIDTH),
        }
        measure(path.name, calls, args.repeats)
    for path in args.page:
        time_stitch(path, args.repeats)
    time_smallest_calls()


if __name__ == "__main__":
    main()

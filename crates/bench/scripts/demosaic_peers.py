"""Times the demosaic peers that have Python packages on 24 MP, and prints a JSON row for each.

Needs numpy, opencv-python and rawpy; the FlashRaw entries also need flashraw.
"""

import argparse
import io
import json
import math
import statistics
import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
import rawpy
from demosaic_dng import dng
from numpy.typing import NDArray

Samples = NDArray[np.uint16]
Interpolate = Callable[[], Samples]

PATTERNS = {"bayer": "RGGB", "xtrans": "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG"}
# LibRaw refuses smaller X-Trans frames.
LIBRAW_MIN_SIDE = 512


def sample(picture: Samples, layout: str) -> Samples:
    """What a sensor of this layout measures of an RGB picture."""
    side = math.isqrt(len(PATTERNS[layout]))
    mosaic = np.empty(picture.shape[:2], np.uint16)
    for site, letter in enumerate(PATTERNS[layout]):
        y, x = divmod(site, side)
        mosaic[y::side, x::side] = picture[y::side, x::side, "RGB".index(letter)]
    return mosaic


def opencv(mosaic: Samples, _layout: str) -> Interpolate:
    return lambda: np.asarray(cv2.demosaicing(mosaic, cv2.COLOR_BayerRGGB2RGB_EA), np.uint16)


def libraw(mosaic: Samples, layout: str) -> Interpolate:
    """AHD on Bayer. On X-Trans the same setting selects Markesteijn's three passes."""
    height, width = mosaic.shape
    padding = [(0, max(LIBRAW_MIN_SIDE - side, 0)) for side in mosaic.shape]
    raw = rawpy.imread(io.BytesIO(dng(np.pad(mosaic, padding, "wrap"), PATTERNS[layout])))
    raw.unpack()
    develop = partial(
        raw.postprocess,
        demosaic_algorithm=rawpy.DemosaicAlgorithm.AHD,
        output_color=rawpy.ColorSpace.raw,
        output_bps=16,
        gamma=(1, 1),
        user_wb=[1, 1, 1, 1],
        no_auto_bright=True,
        adjust_maximum_thr=0,
    )
    return lambda: np.asarray(develop()[:height, :width], np.uint16)


def flashraw(method: str, mosaic: Samples, layout: str) -> Interpolate:
    """With its smoothing off, which is its best setting for clean input."""
    import flashraw as package

    raw = package.open(dng(mosaic, PATTERNS[layout]))
    return lambda: raw.decode("linear-rgb16", demosaic=method, noise_reduction="off").array


Prepare = Callable[[Samples, str], Interpolate]
PEERS: dict[str, dict[str, Prepare]] = {
    "bayer": {
        "OpenCV edge-aware": opencv,
        "LibRaw AHD": libraw,
        "FlashRaw AHD": partial(flashraw, "ahd"),
        "FlashRaw edge-aware": partial(flashraw, "edge-aware"),
    },
    "xtrans": {
        "LibRaw Markesteijn": libraw,
        "FlashRaw edge-aware": partial(flashraw, "edge-aware"),
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="parts of the peers' names, such as LibRaw")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    tiles = np.random.default_rng(1).integers(0, 60000, (125, 150, 3), np.uint16)
    picture = tiles.repeat(32, axis=0).repeat(40, axis=1)
    for layout, peers in PEERS.items():
        for name, prepare in peers.items():
            if not any(part in name for part in args.names):
                continue
            interpolate = prepare(sample(picture, layout), layout)
            times = []
            for _ in range(args.runs):
                start = time.perf_counter()
                interpolate()
                times.append(1e3 * (time.perf_counter() - start))
            row = {"case": f"demosaic/peer/{layout}/{name}", "median_ms": statistics.median(times)}
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()

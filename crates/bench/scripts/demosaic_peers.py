"""Times the demosaic peers that have Python packages on 24 MP, and prints a JSON row for each.

Needs numpy, opencv-python and rawpy; the FlashRaw entries also need flashraw.
"""

import argparse
import io
import json
import statistics
import struct
import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
import rawpy
from numpy.typing import NDArray

Samples = NDArray[np.uint16]
Interpolate = Callable[[], Samples]

PATTERNS = {"bayer": "RGGB", "xtrans": "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG"}
# LibRaw refuses smaller X-Trans frames.
LIBRAW_MIN_SIDE = 512


def period(layout: str) -> int:
    return 2 if layout == "bayer" else 6


def sample(picture: Samples, layout: str) -> Samples:
    """What a sensor of this layout measures of an RGB picture."""
    side = period(layout)
    mosaic = np.empty(picture.shape[:2], np.uint16)
    for site, letter in enumerate(PATTERNS[layout]):
        y, x = divmod(site, side)
        mosaic[y::side, x::side] = picture[y::side, x::side, "RGB".index(letter)]
    return mosaic


def dng(mosaic: Samples, layout: str) -> bytes:
    """An uncompressed DNG with no colour matrix, so that developing it only interpolates."""
    byte, text, short, long = 1, 2, 3, 4
    height, width = mosaic.shape
    pixels = mosaic.astype("<u2").tobytes()
    tags: list[tuple[int, int, list[int]]] = [
        (254, long, [0]),  # NewSubfileType
        (256, long, [width]),
        (257, long, [height]),
        (258, short, [16]),  # BitsPerSample
        (259, short, [1]),  # no compression
        (262, short, [32803]),  # a colour filter array
        (271, text, list(b"twinpass\0")),
        (272, text, list(b"chart\0")),
        (273, long, [8]),  # StripOffsets
        (277, short, [1]),  # SamplesPerPixel
        (278, long, [height]),  # RowsPerStrip
        (279, long, [len(pixels)]),
        (33421, short, [period(layout)] * 2),
        (33422, byte, ["RGB".index(letter) for letter in PATTERNS[layout]]),
        (50706, byte, [1, 4, 0, 0]),  # DNGVersion
        (50717, long, [65535]),  # WhiteLevel
    ]
    body, directory = bytearray(pixels), struct.pack("<H", len(tags))
    for tag, kind, values in tags:
        data = struct.pack(f"<{len(values)}{' BBHI'[kind]}", *values)
        if len(data) > 4:
            offset = 8 + len(body)
            body += data + bytes(len(data) % 2)
            data = struct.pack("<I", offset)
        directory += struct.pack("<HHI4s", tag, kind, len(values), data)
    return struct.pack("<2sHI", b"II", 42, 8 + len(body)) + body + directory + bytes(4)


def opencv(mosaic: Samples, _layout: str) -> Interpolate:
    return lambda: np.asarray(cv2.demosaicing(mosaic, cv2.COLOR_BayerRGGB2RGB_EA), np.uint16)


def libraw(mosaic: Samples, layout: str) -> Interpolate:
    """AHD on Bayer. On X-Trans the same setting selects Markesteijn's three passes."""
    height, width = mosaic.shape
    padding = [(0, max(LIBRAW_MIN_SIDE - side, 0)) for side in mosaic.shape]
    raw = rawpy.imread(io.BytesIO(dng(np.pad(mosaic, padding, "wrap"), layout)))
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

    raw = package.open(dng(mosaic, layout))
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

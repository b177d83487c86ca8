"""Times the whole command from a 24 MP DNG to a JPEG, beside rawpy's AHD and Pillow.

Both sides read the same file and write a JPEG of the same quality and chroma sampling. The command
is timed as a process. The peer is timed inside this one, so its start and its imports are free.
Prints a JSON row for each. Needs numpy, pillow and rawpy.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import rawpy
from demosaic_dng import LONG, RATIO, SHORT, SIGNED_RATIO, dng, ratios
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin

WIDTH, HEIGHT = 6000, 4000
# The scene repeats after this many samples, which keeps it quick to make.
TILE = 1000
BLACK, WHITE = 512, 16383
# The electrons at white: about ISO 1600 on a full-frame sensor, so that noise is found and removed.
ELECTRONS = 4000
NEUTRAL = np.array([0.5, 1.0, 0.625])
XYZ_TO_SRGB = np.array([[3.2405, -1.5371, -0.4985], [-0.9693, 1.876, 0.0416], [0.0556, -0.204, 1.0572]])
# The command's default.
QUALITY = 92


def samples() -> NDArray[np.uint16]:
    """An RGGB mosaic of coloured patches with texture on some, a few of them blown."""
    rng = np.random.default_rng(1)
    patches = rng.uniform(0.15, 0.8, (20, 20, 1)) ** 2 * rng.uniform(0.6, 1.2, (20, 20, 3))
    patches[3, 5] = patches[14, 11] = 2.5
    grain = 1 + rng.normal(0, 0.2, (TILE // 2, TILE // 2)).repeat(2, 0).repeat(2, 1)
    rough = (rng.random((20, 20)) < 0.4).repeat(50, 0).repeat(50, 1)
    light = patches.repeat(50, 0).repeat(50, 1) * np.where(rough, grain, 1)[..., None] * NEUTRAL
    y, x = np.indices((TILE, TILE))
    counted = rng.poisson(np.maximum(light[y, x, y % 2 + x % 2], 0) * ELECTRONS) / ELECTRONS
    codes = np.minimum(BLACK + counted * (WHITE - BLACK), WHITE).astype(np.uint16)
    return np.tile(codes, (HEIGHT // TILE, WIDTH // TILE))


def raw_file() -> bytes:
    colour = [
        (50714, LONG, [BLACK]),  # BlackLevel
        (50721, SIGNED_RATIO, ratios(NEUTRAL[:, None] * XYZ_TO_SRGB)),  # ColorMatrix1
        (50728, RATIO, ratios(NEUTRAL)),  # AsShotNeutral
        (50778, SHORT, [21]),  # CalibrationIlluminant1: D65
    ]
    return dng(samples(), "RGGB", WHITE, colour)


def peer(source: Path, target: Path, sampling: int) -> None:
    with rawpy.imread(str(source)) as raw:
        rgb = raw.postprocess(
            demosaic_algorithm=rawpy.DemosaicAlgorithm.AHD,
            use_camera_wb=True,
            no_auto_bright=True,
            gamma=(2.4, 12.92),
        )
    Image.fromarray(rgb).save(target, quality=QUALITY, subsampling=sampling)


def report(name: str, job: Callable[[], object], target: Path, runs: int) -> None:
    times, before = [], sum(os.times()[:4])
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(1e3 * (time.perf_counter() - start))
    row = {
        "case": f"demosaic/command/{name}",
        "median_ms": round(statistics.median(times)),
        "cpu_ms": round(1e3 * (sum(os.times()[:4]) - before) / runs),
        "jpeg_bytes": target.stat().st_size,
    }
    print(json.dumps(row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("twinpass", help="the command")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.dng"), Path(folder, "out.jpg")
        source.write_bytes(raw_file())
        command = [args.twinpass, "demosaic", source, "-o", target, "--backend", args.backend]
        report("twinpass", lambda: subprocess.run(command, check=True), target, args.runs)
        with Image.open(target) as written:
            sampling = JpegImagePlugin.get_sampling(written)
        report("rawpy and Pillow", lambda: peer(source, target, sampling), target, args.runs)


if __name__ == "__main__":
    main()

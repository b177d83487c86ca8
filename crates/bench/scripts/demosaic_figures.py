"""Draws the demosaic figures in docs/images, and prints the CPSNR of every method and peer.

Needs numpy, opencv-python, matplotlib, rawpy and flashraw.
"""

import argparse
import io
import json
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
from demosaic_peers import PATTERNS, PEERS, Prepare, Samples, sample
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

IMAGES = Path(__file__).resolve().parents[3] / "docs" / "images"
CLASSIC = {"bayer": ["bilinear", "ahd", "edge-aware"], "xtrans": ["bilinear", "edge-aware"]}
LEARNED = ["fast", "balanced", "best"]
TITLES = {"bayer": "Bayer", "xtrans": "X-Trans"}
BORDER = 10
# The side of a panel of the chart, and of the part of it that is shown.
PANEL, CROP = 72, 36
GPU, CPU = "#c8102e", "#1f5fa8"

# The quoted figures of docs/benchmarks/demosaic.md: name, dB over 42 photographs, ms, backend.
QUOTED = {
    "bayer": [("NPP", 31.33, 0.22, GPU), ("RCD", 36.57, 39.5, CPU), ("AMaZE", 37.81, 107.0, CPU)],
    "xtrans": [],
}
QUOTED_KERNEL_MS = {
    ("bayer", "FlashRaw AHD"): 3.72,
    ("bayer", "FlashRaw edge-aware"): 5.48,
    ("xtrans", "FlashRaw edge-aware"): 5.65,
}
DEMOSAICNET_DB = {"bayer": 40.08, "xtrans": 38.45}
# Where a label would otherwise cover a point: the side to put it on, as x and y.
LABEL_SIDES = {
    "AMaZE": (1, 0),
    "RCD": (1, 0),
    "NPP": (1, 0),
    "OpenCV edge-aware": (1, 0),
    "bilinear": (0, -1),
    "best": (1, 0),
    "balanced": (-1, 1),
}

Demosaic = Callable[[Samples], Samples]


def read(path: Path) -> Samples:
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_ANYDEPTH
    picture = np.asarray(cv2.imread(str(path), flags))
    return picture.astype(np.uint16) * np.uint16(257 if picture.dtype == np.uint8 else 1)


def ours(twinpass: Path, method: str, layout: str, mosaic: Samples) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "mosaic.pgm"), Path(folder, "result.ppm")
        cv2.imwrite(str(source), mosaic)
        options = ["--cfa", PATTERNS[layout], "--method", method, "--noise", "off"]
        subprocess.run([twinpass, "demosaic", source, "-o", result, *options], check=True)
        return read(result)


def theirs(prepare: Prepare, layout: str, mosaic: Samples) -> Samples:
    return prepare(mosaic, layout)()


def contenders(twinpass: Path, layout: str) -> dict[str, Demosaic]:
    found: dict[str, Demosaic] = {}
    for name, prepare in PEERS[layout].items():
        found[name] = partial(theirs, prepare, layout)
    for method in CLASSIC[layout] + LEARNED:
        found[method] = partial(ours, twinpass, method, layout)
    return found


def cpsnr(demosaic: Demosaic, layout: str, truth: Samples) -> float:
    errors = np.rint(demosaic(sample(truth, layout)) / 257) - truth / 257
    return float(10 * np.log10(255**2 / np.mean(errors[BORDER:-BORDER, BORDER:-BORDER] ** 2)))


def read_times(path: Path) -> dict[str, float]:
    times = {}
    for line in path.read_text().splitlines():
        row = json.loads(line)
        times[row["case"]] = row["median_ms"]
        if "/twin/" in row["case"] and row["beside"]:
            maker, _version, method = row["beside"]["name"].split()
            layout = row["case"].split("/")[2]
            times[f"demosaic/peer/{layout}/{maker} {method}"] = row["beside"]["median_ms"]
    return times


def rendered(figure: Figure) -> Image.Image:
    file = io.BytesIO()
    figure.savefig(file, dpi=100)
    return Image.open(file).convert("RGB")


def plot(axes: Axes, layout: str, decibels: dict[str, float], times: dict[str, float]) -> None:
    def point(name: str, ms: float, db: float, colour: str, marker: str, quoted: bool) -> None:
        face = "white" if quoted else colour
        axes.plot(ms, db, marker, color=colour, markerfacecolor=face)
        dx, dy = LABEL_SIDES.get(name, (0, -1) if marker == "s" else (-1, 0))
        axes.annotate(
            name.replace("Raw ", "Raw\n").replace("CV ", "CV\n"),
            (ms, db),
            (6 * dx, 6 * dy),
            textcoords="offset points",
            ha=["center", "left", "right"][dx],
            va=["center", "bottom", "top"][dy],
            fontsize=8,
            color=colour if marker == "o" else "#333333",
        )

    for kind, colour in [("kernel", GPU), ("twin", CPU)]:
        ms = {m: times[f"demosaic/{kind}/{layout}/{m}"] for m in CLASSIC[layout] + LEARNED}
        axes.plot([ms[m] for m in LEARNED], [decibels[m] for m in LEARNED], color=colour, lw=1)
        for method, time in ms.items():
            point(method, time, decibels[method], colour, "o", False)
    for name in PEERS[layout]:
        point(name, times[f"demosaic/peer/{layout}/{name}"], decibels[name], CPU, "s", False)
        if (layout, name) in QUOTED_KERNEL_MS:
            point(name, QUOTED_KERNEL_MS[layout, name], decibels[name], GPU, "s", True)
    for name, db, time, colour in QUOTED[layout]:
        point(name, time, db, colour, "D", True)
    reference = DEMOSAICNET_DB[layout]
    axes.axhline(reference, color="grey", ls="--", lw=1)
    axes.text(0.085, reference + 0.08, "demosaicnet (quoted)", fontsize=8, color="grey")
    axes.set(xscale="log", xlim=(0.08, 8000), ylim=(27, 41.5), title=TITLES[layout])
    axes.set_xticks([0.1, 1, 10, 100, 1000], ["0.1", "1", "10", "100", "1000"])
    axes.set_xlabel("milliseconds for 24 MP")
    axes.grid(color="#eeeeee")


def draw_plot(decibels: dict[str, dict[str, float]], times: dict[str, float]) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(12, 6), sharey=True, layout="constrained")
    for axes, layout in zip(panels, PATTERNS, strict=True):
        plot(axes, layout, decibels[layout], times)
    panels[0].set_ylabel("CPSNR in dB")
    for label, marker, colour, face in [
        ("twinpass, GPU kernel", "o", GPU, GPU),
        ("twinpass, 16 cores", "o", CPU, CPU),
        ("peer, 16 cores", "s", CPU, CPU),
        ("peer, GPU kernel: time quoted", "s", GPU, "white"),
        ("peer: both quoted, on an easier set of photographs", "D", "#333333", "white"),
    ]:
        panels[1].plot([], [], marker, color=colour, markerfacecolor=face, label=label)
    figure.legend(loc="outside lower center", ncols=5, fontsize=9, frameon=False)
    palette = rendered(figure).quantize(128, Image.Quantize.MAXCOVERAGE)
    palette.save(IMAGES / "demosaic-quality.png", optimize=True)


def chart() -> Samples:
    """Four panels, one under the other: a zone plate, a star, small print and coloured edges."""
    side, fine = PANEL, 8
    y, x = (np.indices((side * fine,) * 2) + 0.5) / fine - side / 2
    grey = np.ones(3)
    plate = (0.42 + 0.36 * np.cos(np.pi * (x * x + y * y) / 64))[..., None] * grey
    star = np.where(np.sin(28 * np.arctan2(y, x)) > 0, 0.8, 0.03)[..., None] * grey
    ink = np.zeros(x.shape, np.uint8)
    for row, line in enumerate(["Sphinx of", "black quartz,", "judge my vow"]):
        origin = (18 * fine, (27 + 12 * row) * fine)
        cv2.putText(ink, line, origin, cv2.FONT_HERSHEY_SIMPLEX, 2.4, (1,), fine - 2)
    print_ = np.where(ink[..., None] > 0, [0.02, 0.02, 0.04], [0.8, 0.75, 0.6])
    paints = np.array([[0.7, 0.1, 0.06], [0.8, 0.6, 0.1], [0.06, 0.14, 0.5], [0.1, 0.4, 0.14]])
    edges = paints[(np.hypot(x + 30, y + 34) // 9).astype(int) % 4]
    light: NDArray[np.float64] = np.vstack([plate, star, print_, edges])
    # A site gathers light over its whole area, through a lens that is nearly perfect.
    blurred = cv2.GaussianBlur(light, (0, 0), 0.2 * fine)
    gathered = blurred.reshape(4 * side, fine, side, fine, 3).mean(axis=(1, 3))
    return np.asarray(np.rint(65535 * (1.055 * gathered ** (1 / 2.4) - 0.055)), np.uint16)


def draw_crops(twinpass: Path, layout: str) -> None:
    truth = chart()
    columns = {"original": truth}
    for name, demosaic in contenders(twinpass, layout).items():
        columns[name] = demosaic(sample(truth, layout))
    zoom, gap, heading = 4, 6, 22
    middle = slice((PANEL - CROP) // 2, (PANEL + CROP) // 2)
    # The original and the peers go above, and our methods below.
    above = 1 + len(PEERS[layout])
    cell = (CROP * zoom + gap, 4 * CROP * zoom + heading)
    size = (max(above, len(columns) - above) * cell[0] - gap, 2 * cell[1])
    figure = plt.figure(figsize=(size[0] / 100, size[1] / 100), dpi=100)
    for index, (name, picture) in enumerate(columns.items()):
        left, bottom = (index * cell[0], cell[1]) if index < above else ((index - above) * cell[0], 0)
        crops = picture.reshape(4, PANEL, PANEL, 3)[:, middle, middle].reshape(-1, CROP, 3)
        enlarged = np.rint(crops / 257).astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1)
        figure.figimage(enlarged, left, bottom)
        x, y = (left + CROP * zoom / 2) / size[0], (bottom + len(enlarged) + 5) / size[1]
        figure.text(x, y, name, ha="center", fontsize=9)
    rendered(figure).save(IMAGES / f"demosaic-crops-{layout}.png", optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("twinpass", type=Path, help="the command's executable")
    parser.add_argument("photographs", type=Path, help="a folder of PNG files to score on")
    parser.add_argument("times", type=Path, help="JSON rows of the benchmark and demosaic_peers.py")
    args = parser.parse_args()
    photographs = [read(path) for path in sorted(args.photographs.glob("*.png"))]
    decibels: dict[str, dict[str, float]] = {}
    for layout in PATTERNS:
        draw_crops(args.twinpass, layout)
        decibels[layout] = {}
        for name, demosaic in contenders(args.twinpass, layout).items():
            mean = float(np.mean([cpsnr(demosaic, layout, truth) for truth in photographs]))
            decibels[layout][name] = mean
            print(f"{layout:8}{name:22}{mean:.2f} dB", flush=True)
    draw_plot(decibels, read_times(args.times))


if __name__ == "__main__":
    main()

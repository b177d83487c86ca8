"""Stitching scrolling captures."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._inputs import INTEGERS, Backend, Bytes, Path, Rect, Rows, checked, rows
from ._picture import encode

Direction = Literal["auto", "vertical", "down", "up", "horizontal", "rightwards", "leftwards"]
Match = Literal["edges", "intensity"]

# Arrays are matched this many at a time: enough for all cores, and few enough for Ctrl-C to be heard soon.
BATCH_FRAMES = max(8, os.cpu_count() or 1)


@dataclass(frozen=True)
class Placement:
    """Where a frame's top left corner lies, and how sure that is, from 0 to 1."""

    x: int
    y: int
    confidence: float


@dataclass(frozen=True, eq=False)
class Page:
    """A stitched picture."""

    image: NDArray[Any]
    """uint8 or uint16, as the frames are. RGBA if an array had alpha or the page is not all opaque, else RGB."""
    frames: tuple[Placement | None, ...]
    """Each frame's place on the page. `None` is a frame of a recording that was left out."""
    icc_profile: bytes | None = None
    """The colour space, if the first file states one."""


def _page(image: NDArray[Any], places: list[tuple[int, int, float] | None], icc_profile: bytes | None) -> Page:
    return Page(image, tuple(None if place is None else Placement(*place) for place in places), icc_profile)


def _frame(name: str, frame: Any) -> NDArray[Any]:
    return checked(name, frame, INTEGERS, (1, 3, 4))


class Stitcher:
    """Stitches frames as they are captured. Its keywords are those of `stitch`."""

    def __init__(
        self,
        *,
        direction: Direction = "auto",
        region: Rect | None = None,
        ignore: Sequence[Rect] = (),
        keep_exposure: bool = False,
        window: int | None = None,
        match: Match = "edges",
        input_crop: int = 0,
        output_crop: int = 0,
        backend: Backend = "auto",
    ) -> None:
        self._native = _native.Stitcher(locals())
        self._has_alpha = False

    def push(self, frame: ArrayLike) -> Placement:
        """Adds a copy of a frame, and gives its place from the first frame's corner.

        A frame that does not fit raises `NoMatchError` and changes nothing, so the capture can go on.
        """
        array = _frame("frame", frame)
        placement = Placement(*self._native.push(rows(array)))
        self._has_alpha |= array.shape[2] == 4
        return placement

    def page(self) -> Page:
        """The page so far. More frames can follow."""
        return _page(*self._native.page(self._has_alpha))


def stitch(
    frames: Path | Bytes | Iterable[ArrayLike | Path | Bytes],
    *,
    unordered: bool = False,
    layout: Sequence[tuple[int, int] | None] | None = None,
    direction: Direction = "auto",
    region: Rect | None = None,
    ignore: Sequence[Rect] = (),
    keep_exposure: bool = False,
    window: int | None = None,
    match: Match = "edges",
    input_crop: int = 0,
    output_crop: int = 0,
    backend: Backend = "auto",
) -> Page:
    """Stitches overlapping screenshots into one picture.

    A frame is a uint8 or uint16 array (grey, RGB or RGBA), a path, or a file's bytes. A video, an animation or a
    folder is a recording of many frames. Frames that cannot be placed raise `NoMatchError`.

    `unordered` finds the order too. `layout` gives each frame's (x, y), and nothing is matched. The other keywords
    are the options of `twinpass align`.
    """
    keywords = dict(locals())
    if isinstance(frames, np.ndarray) and frames.ndim < 4 and (frames.ndim < 3 or frames.shape[2] <= 4):
        raise ValueError(f"frames is one array of shape {frames.shape}, not a sequence of frames")
    given = [frames] if isinstance(frames, str | os.PathLike | Bytes) else frames
    inputs = [
        frame if isinstance(frame, str | os.PathLike | Bytes) else _frame(f"frames[{index}]", frame)
        for index, frame in enumerate(given)
    ]
    if not inputs:
        raise ValueError("frames is empty")
    arrays = [frame for frame in inputs if isinstance(frame, np.ndarray)]
    if len(arrays) < len(inputs) or len({array.dtype for array in arrays}) > 1 or unordered or layout is not None:
        return _page(*_native.stitch([_as_file(index, frame) for index, frame in enumerate(inputs)], keywords))

    stitcher = _native.Stitcher(keywords)
    for start in range(0, len(arrays), BATCH_FRAMES):
        batch: list[Rows] = [rows(array) for array in arrays[start : start + BATCH_FRAMES]]
        stitcher.push_all(batch)
    return _page(*stitcher.page(any(array.shape[2] == 4 for array in arrays)))


def _as_file(index: int, frame: NDArray[Any] | Path | Bytes) -> tuple[str, bytes | None]:
    if isinstance(frame, str | os.PathLike):
        return os.fsdecode(frame), None
    # A TIFF is the array's bytes behind a header.
    return f"frames[{index}]", encode(frame, "tiff") if isinstance(frame, np.ndarray) else bytes(frame)

"""Dilating motion vectors, and motion blur."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._inputs import FLOATS, Backend, Rect, Rows, checked, rows

DepthKind = Literal["standard", "reversed", "linear"]
MotionUnits = Literal["pixels", "uv", "ndc"]
Preset = Literal["default", "d4r", "fsr2", "bevy"]
Sky = Literal["off", "all", "thin"]


@dataclass(frozen=True, eq=False)
class Dilated:
    """All the outputs of a dilation."""

    motion: NDArray[np.float32]
    depth: NDArray[np.float32]
    """The depth of each pixel's source."""
    offset: NDArray[np.int16]
    """From each pixel to its source."""
    tile_max: NDArray[np.float32]
    """The longest motion in each tile, in pixels."""
    disocclusion: NDArray[np.float32]
    """1 where a pixel was not visible in the previous frame."""


def _depth(depth: ArrayLike) -> Rows:
    return rows(checked("depth", depth, FLOATS, (1,)))


def dilate(
    depth: ArrayLike,
    motion: ArrayLike,
    *,
    depth_kind: DepthKind,
    preset: Preset = "default",
    radius: int | None = None,
    threshold: float | None = None,
    sky: Sky | None = None,
    sky_depth: float | None = None,
    clip_planes: tuple[float, float] | None = None,
    viewport: Rect | None = None,
    upscale: bool = False,
    jitter: tuple[float, float] | None = None,
    camera: ArrayLike | None = None,
    motion_units: MotionUnits = "pixels",
    forward: bool = False,
    flip_y: bool = False,
    backend: Backend = "auto",
) -> NDArray[Any]:
    """Gives the pixels beside an object's edge that object's motion. The result has `motion`'s shape and dtype.

    `depth` is floats of shape (height, width). `motion` is floats of shape (height, width, 2): by default in pixels
    with y down, towards the previous frame. `camera` is the current and the previous view-projection, each as four
    columns. The other keywords are the options of `twinpass dilate`.
    """
    vectors = checked("motion", motion, FLOATS, (2,))
    dilated = _native.dilate(_depth(depth), rows(vectors), locals())[0]
    return dilated.astype(vectors.dtype.type, copy=False)


def dilate_with(
    depth: ArrayLike,
    motion: ArrayLike,
    *,
    depth_kind: DepthKind,
    tile_size: Literal[8, 16, 32] = 16,
    **options: Any,
) -> Dilated:
    """Like `dilate`, whose keywords it takes, with all the other outputs."""
    if unknown := options.keys() - (dilate.__kwdefaults__ or {}).keys():
        raise TypeError(f"dilate_with() got an unexpected keyword argument {min(unknown)!r}")
    vectors = rows(checked("motion", motion, FLOATS, (2,)))
    keywords = {**options, "depth_kind": depth_kind, "tile_size": tile_size, "extras": True}
    return Dilated(*_native.dilate(_depth(depth), vectors, keywords))


def motion_blur(
    colour: ArrayLike,
    depth: ArrayLike,
    motion: ArrayLike,
    *,
    depth_kind: DepthKind,
    shutter: float = 0.5,
    sky_depth: float | None = None,
    viewport: Rect | None = None,
    motion_units: MotionUnits = "pixels",
    forward: bool = False,
    flip_y: bool = False,
    backend: Backend = "auto",
) -> NDArray[Any]:
    """Blurs a frame along its motion. The result has `colour`'s shape and dtype.

    `colour` is linear floats: RGB, or premultiplied RGBA. `shutter` is the part of a frame's time that the shutter is
    open. `depth` and `motion` are as for `dilate`.
    """
    pixels = checked("colour", colour, FLOATS, (3, 4))
    vectors = rows(checked("motion", motion, FLOATS, (2,)))
    blurred = _native.motion_blur(rows(pixels), _depth(depth), vectors, locals())
    return blurred.astype(pixels.dtype.type, copy=False)

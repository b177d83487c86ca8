"""Developing camera raws, and interpolating mosaics."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._inputs import FLOATS, INTEGERS, Backend, Bytes, Path, checked, read, rows

Method = Literal["bilinear", "ahd", "edge-aware", "fast", "balanced", "best"]
Noise = Literal["auto", "off"] | tuple[float, float]
Primaries = Literal["srgb", "display-p3", "rec2020", "camera"]


def _output_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in INTEGERS + FLOATS[:2]:
        raise ValueError(f"dtype: {np.dtype(dtype)} is not uint8, uint16, float16 or float32")
    return np.dtype(dtype)


def develop(
    source: Path | Bytes,
    *,
    dtype: DTypeLike = np.uint8,
    method: Method = "balanced",
    noise: Noise = "auto",
    hot_pixels: bool | None = None,
    crop: bool = True,
    black: float | None = None,
    white: float | None = None,
    white_balance: tuple[float, float, float] | None = None,
    exposure: float = 0.0,
    primaries: Primaries = "srgb",
    cfa: str | None = None,
    size: tuple[int, int] | None = None,
    packing: Literal["u8", "u16le", "u16be", "raw10", "raw12"] | None = None,
    stride: int | None = None,
    backend: Backend = "auto",
) -> NDArray[Any]:
    """Develops a camera raw file, from its path or its bytes, to an upright array of shape (height, width, 3).

    uint8 and uint16 have sRGB's curve, and float16 and float32 are linear with white at 1. `noise` may be the pair
    (shot, read) of a variance shot * v + read. `black` and `white` are in the file's codes, and they and the
    multipliers `white_balance` replace the file's own. `exposure` is in stops.

    It also reads FITS and, with `cfa`, a one-channel picture. A dump without a header needs `size` as (width, height)
    and `packing` too, and `stride` in bytes if its rows are padded.
    """
    output = _output_dtype(dtype)
    return _native.develop(*read(source), output.char, locals()).view(output)


def demosaic(
    mosaic: ArrayLike,
    cfa: str,
    *,
    method: Method = "balanced",
    noise: Noise = "auto",
    hot_pixels: bool = False,
    black: float | None = None,
    white: float | None = None,
    white_balance: tuple[float, float, float] | None = None,
    exposure: float = 0.0,
    primaries: Primaries = "srgb",
    dtype: DTypeLike | None = None,
    backend: Backend = "auto",
) -> NDArray[Any]:
    """Interpolates a mosaic of uint8, uint16 or floats to RGB of the same dtype and scale.

    `cfa` is the filter pattern: 4 or 36 letters row by row, "xtrans", or a name such as "BayerRG8". `black` alone
    only informs the interpolation. With `white`, black to white fills the output's range. With `white_balance`, the
    picture is developed as by `develop`.
    """
    array = checked("mosaic", mosaic, INTEGERS + FLOATS, (1,))
    samples = rows(array)
    if dtype is None:
        return _native.demosaic(samples, samples.dtype, locals()).astype(array.dtype.type, copy=False)
    output = _output_dtype(dtype)
    return _native.demosaic(samples, output.char, locals()).view(output)

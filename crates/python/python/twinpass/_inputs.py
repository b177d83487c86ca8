"""Arrays and files, in the forms that the native module takes."""

import os
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Backend = Literal["auto", "cpu", "gpu"]
Path = str | os.PathLike[str]
Bytes = bytes | bytearray | memoryview
Rect = tuple[int, int, int, int]
"""The left edge, the top edge, the width and the height."""

INTEGERS = (np.dtype(np.uint8), np.dtype(np.uint16))
FLOATS = (np.dtype(np.float16), np.dtype(np.float32), np.dtype(np.float64))
MAX_SIDE = 2**31 - 1


class Rows(NamedTuple):
    """An array as rows of adjoining pixels, `stride` pixels apart in `memory`."""

    memory: NDArray[np.uint8]
    width: int
    height: int
    channels: int
    stride: int
    dtype: str


def checked(name: str, value: ArrayLike, dtypes: tuple[np.dtype[Any], ...], channels: tuple[int, ...]) -> NDArray[Any]:
    """`value` with the shape (height, width, channels). One channel may come without its axis."""
    given = np.asarray(value)
    if given.dtype.newbyteorder("=") not in dtypes:
        raise TypeError(f"{name} has the dtype {given.dtype}, not {' or '.join(map(str, dtypes))}")
    array = given[..., None] if given.ndim == 2 else given
    if array.ndim != 3 or array.shape[2] not in channels:
        shapes = ("(height, width)" if count == 1 else f"(height, width, {count})" for count in channels)
        raise ValueError(f"{name} has the shape {given.shape}, not {' or '.join(shapes)}")
    if array.size == 0 or max(array.shape) > MAX_SIDE:
        raise ValueError(f"{name} has the shape {given.shape}, which is empty or too long")
    return array


def rows(array: NDArray[Any]) -> Rows:
    """A checked array, with floats as float32. A whole array or a crop of one is not copied."""
    dtype = np.dtype(np.float32) if array.dtype.kind == "f" else array.dtype.newbyteorder("=")
    height, width, channels = array.shape
    stride, remainder = divmod(array.strides[0], channels * dtype.itemsize)
    is_usable = array.dtype == dtype and array.flags.aligned and array[0].flags.c_contiguous
    if is_usable and not array.flags.c_contiguous and stride > width and remainder == 0:
        length = ((height - 1) * stride + width) * channels
        flat = np.lib.stride_tricks.as_strided(array, (length,), (dtype.itemsize,), writeable=False)
    else:
        flat, stride = np.require(array, dtype, ["C", "A"]).reshape(-1), width
    return Rows(flat.view(np.uint8), width, height, channels, stride, dtype.char)


def read(source: Path | Bytes) -> tuple[bytes, str]:
    """The bytes of a file, and what messages call it."""
    if isinstance(source, Bytes):
        return bytes(source), "the data"
    with open(os.fspath(source), "rb") as file:
        return file.read(), os.fsdecode(source).encode(errors="replace").decode()

"""Writes the uncompressed DNG files that the demosaic benchmarks hand to both sides."""

import math
import struct
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

BYTE, TEXT, SHORT, LONG, RATIO, SIGNED_RATIO = 1, 2, 3, 4, 5, 10
FORMATS = {BYTE: "B", TEXT: "B", SHORT: "H", LONG: "I", RATIO: "I", SIGNED_RATIO: "i"}
HEADER_BYTES = 8

Field = tuple[int, int, list[int]]
"""A tag, its type and its numbers, of which a ratio has two."""


def ratios(values: NDArray[np.float64]) -> list[int]:
    return [part for value in values.flat for part in (round(value * 10_000), 10_000)]


def dng(mosaic: NDArray[np.uint16], pattern: str, white: int = 65535, more: Iterable[Field] = ()) -> bytes:
    """Without `more` fields it has no colour matrix, so that developing it only interpolates."""
    height, width = mosaic.shape
    pixels = mosaic.astype("<u2").tobytes()
    fields: list[Field] = [
        (254, LONG, [0]),  # NewSubfileType
        (256, LONG, [width]),
        (257, LONG, [height]),
        (258, SHORT, [16]),  # BitsPerSample
        (259, SHORT, [1]),  # no compression
        (262, SHORT, [32803]),  # a colour filter array
        (271, TEXT, list(b"twinpass\0")),  # Make
        (272, TEXT, list(b"chart\0")),  # Model
        (273, LONG, [HEADER_BYTES]),  # StripOffsets
        (277, SHORT, [1]),  # SamplesPerPixel
        (278, LONG, [height]),  # RowsPerStrip
        (279, LONG, [len(pixels)]),  # StripByteCounts
        (33421, SHORT, [math.isqrt(len(pattern))] * 2),  # CFARepeatPatternDim
        (33422, BYTE, ["RGB".index(letter) for letter in pattern]),  # CFAPattern
        (50706, BYTE, [1, 4, 0, 0]),  # DNGVersion
        (50717, LONG, [white]),  # WhiteLevel
        *more,
    ]
    body, directory = bytearray(pixels), struct.pack("<H", len(fields))
    for tag, kind, numbers in sorted(fields):
        data = struct.pack(f"<{len(numbers)}{FORMATS[kind]}", *numbers)
        count = len(numbers) // (2 if kind in (RATIO, SIGNED_RATIO) else 1)
        if len(data) > 4:
            offset = HEADER_BYTES + len(body)
            body += data + bytes(len(data) % 2)
            data = struct.pack("<I", offset)
        directory += struct.pack("<HHI4s", tag, kind, count, data)
    return struct.pack("<2sHI", b"II", 42, HEADER_BYTES + len(body)) + body + directory + bytes(4)

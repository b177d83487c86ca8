"""Arrays as picture files."""

from numpy.typing import ArrayLike

from . import _native
from ._inputs import INTEGERS, checked, rows


def encode(image: ArrayLike, format: str = "png", *, quality: int = 92, icc_profile: bytes | None = None) -> bytes:
    """The file that the command would write for these uint8 or uint16 pixels: grey or RGB, with or without alpha.

    `format` is png, jpeg, webp (lossless), tiff or ppm. PNG and JPEG use all cores. `quality` is JPEG's, from 1 to
    100. The file is tagged as sRGB unless `icc_profile` is given.
    """
    if not 1 <= quality <= 100:
        raise ValueError(f"quality: {quality} is not from 1 to 100")
    return _native.encode(rows(checked("image", image, INTEGERS, (1, 2, 3, 4))), format, quality, icc_profile)

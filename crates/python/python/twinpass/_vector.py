"""Rendering SVG."""

import functools
import os
from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._inputs import Backend, Bytes, Path, read


@functools.lru_cache(maxsize=8)
def _load_fonts(folders: tuple[str, ...], generics: tuple[tuple[str, str], ...]) -> _native.Fonts:
    for folder in folders:
        os.scandir(folder).close()  # Raises the OSError that says why it cannot be read.
    return _native.Fonts(folders, generics)


def render_svg(
    source: Path | Bytes,
    *,
    width: int | None = None,
    height: int | None = None,
    zoom: float | None = None,
    background: str | None = None,
    strict: bool = False,
    lenient: bool = False,
    color_scheme: Literal["light", "dark"] = "light",
    folder: Path | None = None,
    allow_outside_files: bool = False,
    fonts: Path | Iterable[Path] = (),
    generic_fonts: Mapping[str, str] | None = None,
    backend: Backend = "auto",
) -> NDArray[np.uint8]:
    """Draws an SVG or SVGZ as sRGB with straight alpha, of shape (height, width, 4).

    `source` is a path, the file's bytes, or a string of markup. With one of `width` and `height` the other follows;
    with both, the drawing is fitted and centred. `background` is a CSS colour.

    If something that a browser draws would be missing, that is an `Error` unless `lenient`. `strict` makes every
    warning one. Linked files are read from `folder`, which is a path's own by default, and from outside it only under
    `allow_outside_files`. `fonts` are folders besides the system's, and `generic_fonts` maps a name such as
    "sans-serif" to a family. Fonts are loaded once, and kept.
    """
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<"):
        # The byte order mark outranks any encoding that the markup declares.
        source = source.lstrip("\ufeff \t\r\n").encode("utf-8-sig")
    data, name = read(source)
    if folder is None and not isinstance(source, Bytes):
        folder = os.path.dirname(source) or "."
    folders = [fonts] if isinstance(fonts, str | os.PathLike) else fonts
    loaded = _load_fonts(tuple(map(os.path.abspath, folders)), tuple((generic_fonts or {}).items()))
    return _native.render_svg(data, name, loaded, locals())

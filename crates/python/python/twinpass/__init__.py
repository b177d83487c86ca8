"""Stitch screenshots, develop camera raws, render SVG and dilate motion, on the GPU or the CPU.

Pictures are NumPy arrays of shape (height, width, channels), in RGB or RGBA order. Every call takes
`backend="auto"`, `"cpu"` or `"gpu"`, and releases the GIL while it works.
"""

from ._align import Page, Placement, Stitcher, stitch
from ._demosaic import demosaic, develop
from ._dilate import Dilated, dilate, dilate_with, motion_blur
from ._errors import Error, NoMatchError, TwinpassWarning
from ._native import VERSION as _VERSION
from ._picture import encode
from ._vector import render_svg

__version__: str = _VERSION
__all__ = [
    "Dilated",
    "Error",
    "NoMatchError",
    "Page",
    "Placement",
    "Stitcher",
    "TwinpassWarning",
    "demosaic",
    "develop",
    "dilate",
    "dilate_with",
    "encode",
    "motion_blur",
    "render_svg",
    "stitch",
]

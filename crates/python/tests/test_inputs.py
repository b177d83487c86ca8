"""Arrays of any layout are taken, and what is wrong is an exception that says why."""

import pickle

import numpy as np
import pytest

import twinpass
from twinpass._inputs import rows

GREY = np.zeros((16, 16), np.uint8)
DEPTH, MOTION = np.ones((16, 16), np.float32), np.ones((16, 16, 2), np.float32)
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">%s</svg>'

VIEWS = {
    "crop": lambda a: a[2:40, 4:30],
    "flipped": lambda a: a[::-1, ::-1],
    "stepped": lambda a: a[::2, ::3],
    "every other row": lambda a: a[::2],
    "transposed": lambda a: a.swapaxes(0, 1),
    "broadcast": lambda a: np.broadcast_to(a[0], a.shape),
    "unaligned": lambda a: np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_strided_arrays(view):
    rgb = view(np.random.default_rng(2).integers(0, 65535, (48, 60, 3), dtype=np.uint16))
    assert twinpass.encode(rgb, "ppm").endswith(rgb.astype(">u2").tobytes())
    mosaic = view(np.random.default_rng(3).random((48, 60), np.float32))
    results = [twinpass.demosaic(array, "GRBG", method="bilinear") for array in (mosaic, mosaic.copy())]
    assert np.array_equal(*results)


def test_a_crop_is_not_copied(page):
    assert np.shares_memory(rows(page[5:50, 7:90]).memory, page)


WRONG = [
    (lambda: twinpass.demosaic(GREY.astype(np.int64), "RGGB"), TypeError, "mosaic has the dtype int64"),
    (lambda: twinpass.demosaic(np.zeros((4, 4, 3), np.uint8), "RGGB"), ValueError, r"\(4, 4, 3\)"),
    (lambda: twinpass.demosaic(GREY[:0], "RGGB"), ValueError, "empty"),
    (lambda: twinpass.demosaic(GREY, "RGB"), ValueError, "cfa"),
    (lambda: twinpass.demosaic(GREY, "RGGB", method="magic"), ValueError, "magic.*balanced"),
    (lambda: twinpass.demosaic(GREY, "RGGB", backend="tpu"), ValueError, "backend"),
    (lambda: twinpass.demosaic(GREY, "RGGB", black="dark"), TypeError, "black"),
    (lambda: twinpass.develop("missing.dng"), FileNotFoundError, "missing.dng"),
    (lambda: twinpass.develop(__file__), twinpass.Error, "test_inputs.py.*not a camera raw"),
    (lambda: twinpass.develop(3), TypeError, "int"),
    (lambda: twinpass.render_svg(b"<svg"), twinpass.Error, "the data"),
    (lambda: twinpass.render_svg(SVG % b"", width=-1), ValueError, "width"),
    (lambda: twinpass.render_svg(SVG % b"", background="plaid"), ValueError, "background"),
    (lambda: twinpass.render_svg(SVG % b"", fonts="missing"), FileNotFoundError, "missing"),
    (lambda: twinpass.stitch([]), ValueError, "empty"),
    (lambda: twinpass.stitch(["missing.png"]), FileNotFoundError, "missing.png"),
    (lambda: twinpass.stitch([GREY, DEPTH]), TypeError, r"frames\[1\]"),
    (lambda: twinpass.Stitcher().page(), twinpass.Error, "frame"),
    (lambda: twinpass.dilate(DEPTH, MOTION[:8], depth_kind="linear"), twinpass.Error, "16x8"),
    (lambda: twinpass.dilate_with(DEPTH, MOTION, depth_kind="linear", radios=2), TypeError, "radios"),
    (lambda: twinpass.motion_blur(GREY, DEPTH, MOTION, depth_kind="linear"), TypeError, "colour"),
    (lambda: twinpass.encode(GREY, "doc"), ValueError, "doc"),
]


@pytest.mark.parametrize(("call", "kind", "words"), WRONG)
def test_wrong_input(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_a_warning_points_at_the_caller():
    with pytest.warns(twinpass.TwinpassWarning, match="gone.png") as caught:
        twinpass.render_svg(SVG % b'<image href="gone.png"/>', lenient=True)
    assert caught[0].filename == __file__


def test_results_and_errors_can_be_pickled(page):
    stitched = twinpass.stitch([page[:400], page[200:]])
    again = pickle.loads(pickle.dumps(stitched))
    assert again.frames == stitched.frames and np.array_equal(again.image, page)

    with pytest.raises(twinpass.NoMatchError) as caught:
        twinpass.stitch([page[:200], page[100:300], page[400:]])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error), error.frames) == (twinpass.NoMatchError, str(caught.value), (1, 2))

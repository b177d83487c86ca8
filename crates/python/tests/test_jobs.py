"""Each call gives the right answer, and the command's."""

import numpy as np
import pytest

import twinpass

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="10"><rect width="10" height="10" fill="red"/></svg>'


def places(page):
    return [(frame.x, frame.y) for frame in page.frames]


def test_stitch_arrays(page, backend):
    stitched = twinpass.stitch([page[:400], page[200:]], backend=backend)
    assert places(stitched) == [(0, 0), (0, 200)]
    assert np.array_equal(stitched.image, page)


def test_stitch_keeps_depth_and_alpha(page):
    deep = np.dstack([page.astype(np.uint16) * 257 + 3, np.full(page.shape[:2], 65535, np.uint16)])
    assert np.array_equal(twinpass.stitch([deep[:400], deep[200:]]).image, deep)


def test_stitch_paths_bytes_and_arrays_in_any_order(page, tmp_path):
    (tmp_path / "top.png").write_bytes(twinpass.encode(page[:300]))
    stitched = twinpass.stitch([page[300:], tmp_path / "top.png", twinpass.encode(page[150:450])], unordered=True)
    assert places(stitched) == [(0, 300), (0, 0), (0, 150)]
    assert np.array_equal(stitched.image, page)


def test_stitch_as_laid_out(page):
    stitched = twinpass.stitch([page[:300], page[300:]], layout=[(0, 0), (0, 300)])
    assert np.array_equal(stitched.image, page)


def test_a_live_stitcher_goes_on_after_a_frame_that_does_not_fit(page):
    stitcher = twinpass.Stitcher()
    stitcher.push(page[:250])
    with pytest.raises(twinpass.NoMatchError):
        stitcher.push(page[350:])
    assert stitcher.push(page[150:450]).y == 150
    assert np.array_equal(stitcher.page().image, page[:450])
    stitcher.push(page[350:])
    assert np.array_equal(stitcher.page().image, page)


def test_develop_gives_the_commands_pixels(dng, command, tmp_path):
    (tmp_path / "in.dng").write_bytes(dng)
    rgb = twinpass.develop(tmp_path / "in.dng", exposure=-1)
    assert rgb.shape == (48, 64, 3) and rgb.dtype == np.uint8 and rgb[9, 9, 0] > rgb[9, 9, 1] > rgb[9, 9, 2]
    assert command("demosaic", "in.dng", "--exposure", "-1", "--format", "ppm", "-o", "-").endswith(rgb.tobytes())


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_developed_floats_are_linear(dng, dtype):
    plain, brighter = (twinpass.develop(dng, dtype=dtype, exposure=stops) for stops in (-2, -1))
    assert plain.dtype == dtype and plain.min() > 0 and np.allclose(brighter, 2 * plain, rtol=2e-3)


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", "f8"])
def test_demosaic_keeps_dtype_and_scale(dtype, backend):
    mosaic = np.tile(np.array([[200, 100], [100, 30]]), (16, 16)).astype(dtype)
    rgb = twinpass.demosaic(mosaic, cfa="RGGB", method="bilinear", backend=backend)
    assert rgb.dtype.type == mosaic.dtype.type and rgb.shape == (32, 32, 3)
    assert np.allclose(rgb, [200, 100, 30], rtol=1e-5)


def test_render_svg(backend):
    rgba = twinpass.render_svg(SVG, width=40, background="blue", backend=backend)
    assert rgba.shape == (20, 40, 4) and rgba.flags.writeable
    assert (rgba[:, :20] == [255, 0, 0, 255]).all() and (rgba[:, 20:] == [0, 0, 255, 255]).all()


def test_an_svg_reads_its_neighbours_and_gives_the_commands_file(page, command, tmp_path):
    (tmp_path / "a.png").write_bytes(twinpass.encode(page[:10, :20]))
    (tmp_path / "in.svg").write_text(SVG.replace("<rect", '<image href="a.png"/><rect'))
    rgba = twinpass.render_svg(tmp_path / "in.svg")
    assert np.array_equal(rgba[:, 10:, :3], page[:10, 10:20])
    assert command("vector", "in.svg", "-o", "-") == twinpass.encode(rgba)


def pole():
    depth, motion = np.full((32, 48), 10, np.float32), np.zeros((32, 48, 2), np.float32)
    depth[:, 20:24], motion[:, 20:24, 0] = 2, 12
    return depth, motion


def test_dilate(backend):
    depth, motion = pole()
    expected = np.zeros_like(motion)
    expected[:, 18:26, 0] = 12
    assert np.array_equal(twinpass.dilate(depth, motion, depth_kind="linear", radius=2, backend=backend), expected)


def test_dilate_with():
    depth, motion = pole()
    dilated = twinpass.dilate_with(depth, motion, depth_kind="linear", tile_size=8)
    assert dilated.depth[5, 19] == 2 and dilated.offset[5, 19, 0] == 1
    assert dilated.tile_max.shape == (4, 6, 2) and dilated.disocclusion.shape == depth.shape


@pytest.mark.parametrize("channels", [3, 4])
def test_motion_blur_smears_what_moves(backend, channels):
    depth, motion = pole()
    colour = np.repeat((depth < 5).astype(np.float32)[..., None], channels, 2)
    blurred = twinpass.motion_blur(colour, depth, motion, depth_kind="linear", shutter=0.5, backend=backend)
    assert blurred.shape == colour.shape and blurred.flags.c_contiguous
    assert 0 < blurred[16, 19, 0] < 1 and not blurred[:, :10].any()

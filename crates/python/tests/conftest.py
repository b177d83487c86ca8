import os
import struct
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture(params=["cpu"] if os.environ.get("TWINPASS_SKIP_GPU_TESTS") else ["cpu", "gpu"])
def backend(request):
    return request.param


@pytest.fixture
def command(tmp_path):
    """Runs the package's command in the test's folder, and gives its standard output."""

    def run(*arguments):
        line = [sys.executable, "-m", "twinpass", "--backend", "cpu", *arguments]
        return subprocess.run(line, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout

    return run


@pytest.fixture
def page():
    blocks = np.random.default_rng(1).integers(40, 220, (150, 50, 3), dtype=np.uint8)
    return blocks.repeat(4, 0).repeat(4, 1)


@pytest.fixture
def dng():
    """A 64x48 RGGB raw of a warm colour, whose camera space is XYZ."""
    samples = np.tile(np.array([[20000, 16000], [16000, 8000]], "<u2"), (24, 32)).tobytes()
    identity = struct.pack("<18i", *(part for value in np.eye(3, dtype=int).flat for part in (value, 1)))
    short, long = (lambda *v: (3, len(v), struct.pack(f"<{len(v)}H", *v))), (lambda v: (4, 1, struct.pack("<I", v)))
    fields = {
        254: long(0),
        256: long(64),
        257: long(48),
        258: short(16),
        259: short(1),
        262: short(32803),
        271: (2, 5, b"Test\0"),
        272: (2, 7, b"Sensor\0"),
        273: long(8),
        277: short(1),
        278: long(48),
        279: long(len(samples)),
        33421: short(2, 2),
        33422: (1, 4, bytes([0, 1, 1, 2])),
        50706: (1, 4, bytes([1, 4, 0, 0])),
        50717: long(65535),
        50721: (10, 9, identity),
        50728: (5, 3, struct.pack("<6I", *[1] * 6)),
    }
    body, entries = samples, b""
    for tag, (kind, count, value) in fields.items():
        if len(value) > 4:
            body, value = body + value + b"\0" * (len(value) % 2), struct.pack("<I", 8 + len(body))
        entries += struct.pack("<HHI4s", tag, kind, count, value)
    return b"II*\0" + struct.pack("<I", 8 + len(body)) + body + struct.pack("<H", len(fields)) + entries + bytes(4)

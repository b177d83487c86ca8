"""Runs the matcher's searches on training pairs, and writes each pair's evidence as a line of JSON."""

import argparse
import json
import struct
import subprocess
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

import pairs
from screens import Pair


def collect(program: Path, source: Iterable[Pair], out: Path) -> None:
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as matcher, out.open("w") as file:
        assert matcher.stdin and matcher.stdout
        for pair in source:
            for frame in pair.frames:
                matcher.stdin.write(struct.pack("<II", *frame.shape[::-1]))
                matcher.stdin.write(np.ascontiguousarray(frame).tobytes())
            matcher.stdin.flush()
            about = json.dumps({"shift": pair.shift, "size": pair.size, "group": pair.group, "tags": pair.tags})
            file.write(f'{about[:-1]}, "hypotheses": {matcher.stdout.readline().decode().strip()}}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="twinpass-align-evidence")
    parser.add_argument("out", type=Path)
    parser.add_argument("--captures", type=Path, nargs="*", default=[], help="folders of captured sequences")
    parser.add_argument("--variants", type=int, default=1, help="spoiled copies of each captured pair")
    parser.add_argument("--generated", type=int, default=6000, help="pairs to cut from pages")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    sources = [pairs.captured(folder, args.seed, args.variants) for folder in args.captures]
    if args.generated:
        sources.append(pairs.generated(args.captures, args.seed, range(args.generated)))
    collect(args.program, chain(*sources), args.out)


if __name__ == "__main__":
    main()

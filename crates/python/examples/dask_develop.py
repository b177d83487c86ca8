"""Develops a folder of camera raws to JPEG on a Dask cluster.

    python dask_develop.py RAWS OUT [--scheduler ADDRESS]

Without a scheduler it starts a local cluster. The workers need twinpass, and no shared disk: bytes go both ways.
"""

import argparse
import sys
from itertools import islice
from pathlib import Path

from distributed import Client, as_completed

import twinpass

RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2"}
# Enough that a worker never waits, and few enough that the folder need not fit in memory.
FILES_PER_WORKER = 3


def to_jpeg(raw: bytes) -> bytes:
    return twinpass.encode(twinpass.develop(raw), "jpeg")


def develop_folder(client: Client, raws: Path, out: Path) -> dict[Path, twinpass.Error]:
    """Writes NAME.dng as NAME.dng.jpg, and gives the error of each file that failed."""
    out.mkdir(parents=True, exist_ok=True)
    waiting = (path for path in sorted(raws.iterdir()) if path.suffix.lower() in RAW_SUFFIXES)
    running, paths, failures = as_completed(), {}, {}

    def submit(count: int) -> None:
        for path in islice(waiting, count):
            future = client.submit(to_jpeg, client.scatter(path.read_bytes(), hash=False), pure=False)
            paths[future] = path
            running.add(future)

    submit(FILES_PER_WORKER * max(1, len(client.nthreads())))
    for future in running:
        path = paths.pop(future)
        try:
            (out / f"{path.name}.jpg").write_bytes(future.result())
        except twinpass.Error as error:
            failures[path] = error
        submit(1)
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("raws", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--scheduler", help="the address of a running scheduler")
    args = parser.parse_args()
    # One call uses every core of its machine, so two local workers are enough to keep them busy.
    local = {} if args.scheduler else {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(args.scheduler, **local) as client:
        failures = develop_folder(client, args.raws, args.out)
    for path, error in failures.items():
        print(f"{path}: {error}", file=sys.stderr)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())

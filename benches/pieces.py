"""Writes a very large array in pieces through the C interface, and reports the peak of memory."""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path

import libasdf
import numpy as np
from libasdf import ffi, lib

from publish import DOCS, hardware, splice

PLANE = (1000, 1000)
ALLOWED_MB = 256


def check(is_good: object) -> None:
    if not is_good:
        sys.exit(ffi.string(lib.asdfx_last_error(ffi.NULL, ffi.NULL)).decode())


def write(path: Path, planes: int, compression: str) -> None:
    """Plane `n` is noise, but for its first element, which is `n`."""
    plane = np.random.default_rng(0).poisson(100, PLANE).astype("<f4")
    shape = ffi.new("uint64_t[]", (planes, *PLANE))
    fields = {"ndim": 3, "shape": shape, "datatype": {"type": lib.ASDF_DATATYPE_FLOAT32}}
    array, file = ffi.new("asdf_ndarray_t *", fields), lib.asdf_open_mem_ex(ffi.NULL, 0, ffi.NULL)
    lib.asdf_ndarray_compression_set(array, compression.encode())
    check(lib.asdfx_set_pending(file, b"data", array) == 0)
    check(writer := lib.asdfx_writer_open(file, bytes(path)))
    for number in range(planes):
        plane[0, 0] = number
        check(lib.asdfx_writer_write(writer, ffi.from_buffer(plane), plane.nbytes) == 0)
    check(lib.asdfx_writer_finish(writer) == 0)
    lib.asdf_close(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--gigabytes", type=int, default=10)
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    planes = options.gigabytes * 250

    lines = ["| Compression | File, GB | Seconds | Peak resident memory, MB |", "|---|--:|--:|--:|"]
    for compression in "", "lz4":
        with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
            path, started = Path(folder, "pieces.asdf"), time.perf_counter()
            write(path, planes, compression)
            seconds = time.perf_counter() - started
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
            size = path.stat().st_size / 1e9
            lines.append(f"| {compression or 'none'} | {size:.1f} | {seconds:.1f} | {peak:.0f} |")
            with libasdf.open(path) as file:
                if file["data"][-1, 0, 0] != planes - 1:
                    sys.exit("the last plane is not the one that was written")
    text = "\n".join([f"{options.gigabytes} GB of float32, on {hardware()}.\n", *lines])
    print(text)
    if peak >= ALLOWED_MB:
        sys.exit(f"that is over {ALLOWED_MB} MB")
    if options.publish:
        splice(DOCS / "performance.md", "pieces", text)


if __name__ == "__main__":
    main()

"""Times the build of a cube, and cold reads of it beside HDF5. See docs/performance.md."""

import argparse
import hashlib
import math
import os
import shutil
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import libasdf
import numpy as np

from publish import DOCS, hardware, splice
from timing import Trial

DEPTH, HEIGHT, FULL_WIDTH = 376, 1074, 5840
BUDGET = 1 << 30
Box = tuple[slice, slice, slice]


@dataclass(frozen=True)
class Workload:
    """All channels of a box at a random place."""

    name: str
    height: int
    width: int
    idia: int  # the speed-up over plain HDF5 that IDIA reports for its schema


WORKLOADS = [
    Workload("YZ slice", HEIGHT, 1, 2420),
    Workload("Z profile", 1, 1, 291),
    Workload("32 x 32 region", 32, 32, 64),
    Workload("64 x 64 region", 64, 64, 46),
    Workload("128 x 128 region", 128, 128, 16),
]


def planes(width: int) -> Iterator[Any]:
    """The channels: Gaussian noise, with a blank border as a mosaic has."""
    rng = np.random.default_rng(0)
    for _ in range(DEPTH):
        plane = rng.standard_normal((HEIGHT, width), np.float32)
        plane[:20] = plane[:, -20:] = np.nan
        yield plane


def write_source(path: Path, width: int) -> None:
    """Python asdf would need the whole cube in memory, so the framing is written here."""
    tree = (
        "#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n"
        "--- !core/asdf-1.1.0\ndata: !core/ndarray-1.1.0\n  source: 0\n  datatype: float32\n"
        f"  byteorder: {sys.byteorder}\n  shape: [{DEPTH}, {HEIGHT}, {width}]\n...\n"
    ).encode()
    size, md5 = 4 * DEPTH * HEIGHT * width, hashlib.md5()
    head = tree + struct.pack(">4sH8x3Q", b"\xd3BLK", 48, size, size, size)
    with path.open("wb") as file:
        file.write(head + md5.digest())
        for plane in planes(width):
            md5.update(plane)
            file.write(plane)
        file.seek(len(head))
        file.write(md5.digest())


def write_hdf5(plain: Path, permuted: Path, built: Path, width: int) -> None:
    """The plain dataset is made anew, so that it can vouch for the other copies."""
    with h5py.File(plain, "w") as file:
        dataset = file.create_dataset("data", (DEPTH, HEIGHT, width), "f4")
        for z, plane in enumerate(planes(width)):
            dataset[z] = plane
    with h5py.File(permuted, "w") as file, libasdf.open(built) as ours:
        dataset = file.create_dataset("data", (width, HEIGHT, DEPTH), "f4")
        copy = ours["derived/permuted"]
        for x in range(0, width, 16):
            dataset[x : x + 16] = copy[0, x : x + 16]


def run(*command: str | Path) -> tuple[float, int]:
    """A command's seconds and peak resident bytes, with no earlier writes still on their way."""
    os.sync()
    start = time.perf_counter()
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def md5_seconds(size: int) -> float:
    """One pass over so many bytes that are already in memory."""
    piece, md5, start = os.urandom(1 << 20), hashlib.md5(), time.perf_counter()
    for _ in range(size // len(piece)):
        md5.update(piece)
    return time.perf_counter() - start


def time_build(program: Path, built: Path, width: int) -> list[str]:
    source, copy = built.with_name("source.asdf"), built.with_name("copy.asdf")
    write_source(source, width)
    seconds, memory = run(program, "cube", "build", source, built)
    md5 = md5_seconds(source.stat().st_size)
    source.unlink()
    copying, _ = run("cp", "--reflink=never", built, copy)
    copy.unlink()
    allowed = max(3 * copying, 1.3 * md5)
    return [
        "| Building | Measured | Target |",
        "|---|--:|--:|",
        f"| `asdf cube build` | {seconds:.1f} s | {allowed:.1f} s |",
        f"| Its peak resident memory | {memory >> 20} MiB | {BUDGET >> 20} MiB |",
        f"| Copying its {built.stat().st_size / 1e9:.1f} GB of output | {copying:.1f} s | |",
        f"| One MD5 pass over its largest block | {md5:.1f} s | |",
    ]


def read_ours(path: Path, box: Box) -> Any:
    with libasdf.open(path) as file:
        return file.cube("data")[box]


def read_plain(path: Path, box: Box) -> Any:
    with h5py.File(path) as file:
        return file["data"][box]


def read_permuted(path: Path, box: Box) -> Any:
    return read_plain(path, box[::-1]).T


def cold_trial(read: Callable[[Path, Box], Any], path: Path, box: Box) -> Trial:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    trial = Trial(path)
    trial.start()
    pixels = read(path, box)
    trial.stop()
    trial.answer(np.ascontiguousarray(pixels))
    return trial


def time_reads(paths: list[Path], width: int, trials: int) -> list[str]:
    """`paths` are the plain dataset's, the permuted one's and ours."""
    os.sync()
    rng, ratios = np.random.default_rng(1), []
    lines = [
        "| Cold read | Plain HDF5 | Permuted HDF5 | libasdf | Over permuted | Over plain | IDIA |",
        "|---|--:|--:|--:|--:|--:|--:|",
    ]
    for work in WORKLOADS:
        times: list[list[float]] = [[], [], []]
        for number in range(trials):
            y, x = map(int, rng.integers([HEIGHT - work.height + 1, width - work.width + 1]))
            box = (slice(None), slice(y, y + work.height), slice(x, x + work.width))
            turns = list(zip((read_plain, read_permuted, read_ours), paths, times, strict=True))
            digests = set()
            # The plain dataset takes seconds, so it has only the first turns.
            for read, path, taken in turns[number >= 3 :]:
                trial = cold_trial(read, path, box)
                taken.append(1000 * trial.seconds)
                digests.add(trial.digest)
            if len(digests) > 1:
                sys.exit(f"{work.name}: the answers differ at y={y}, x={x}")
        plain, permuted, ours = map(statistics.median, times)
        ratios.append(permuted / ours)
        lines.append(
            f"| {work.name} | {plain:.0f} ms | {permuted:.2f} ms | {ours:.2f} ms "
            f"| {permuted / ours:.1f}x | {plain / ours:.0f}x | {work.idia}x |"
        )
    return [*lines, f"| Geometric mean | | | | **{statistics.geometric_mean(ratios):.1f}x** | | |"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--width", type=int, default=FULL_WIDTH)
    parser.add_argument("--trials", type=int, default=41)
    parser.add_argument("--keep", action="store_true")
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    width, folder = options.width, options.scratch / "cube"
    if width < 128:
        parser.error("the width must be at least 128")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    needed = 4.8 * 4 * DEPTH * HEIGHT * width
    if shutil.disk_usage(folder).free < needed:
        sys.exit(f"this needs {math.ceil(needed / 1e9)} GB of disk; choose a smaller WIDTH")
    plain, permuted, built = (folder / name for name in ("plain.h5", "permuted.h5", "cube.asdf"))
    try:
        building = time_build(options.program, built, width)
        write_hdf5(plain, permuted, built, width)
        reading = time_reads([plain, permuted, built], width, options.trials)
    finally:
        if not options.keep:
            shutil.rmtree(folder)
    narrower = f" (narrower than IDIA's {FULL_WIDTH})" if width < FULL_WIDTH else ""
    title = f"A {width} x {HEIGHT} x {DEPTH} float32 cube{narrower}, on {hardware()}."
    report = "\n".join([title, "", *reading, "", *building])
    print(report)
    if options.publish:
        splice(DOCS / "performance.md", "bench-cube", report)


if __name__ == "__main__":
    main()

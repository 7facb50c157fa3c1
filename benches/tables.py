"""Times the reading of one column of a long table against CFITSIO and numpy."""

import argparse
import ctypes
import ctypes.util
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import libasdf
import numpy as np

from publish import DOCS, hardware, splice
from timing import Rules, Trial, race, serve

FIELDS = [("id", "i8"), ("ra", "f8"), ("dec", "f8"), ("flux", "f4"), ("flag", "i4")]
COLUMN = "ra"
# The file, the path of its table, and whether the values of a row lie together.
TABLES = {
    "FITS, with an ASDF tree in it": ("embedded.fits", "catalog", True),
    "FITS, after `from-fits`": ("imported.asdf", "fits/hdus/1/data", True),
    "ASDF, an array of records": ("records.asdf", "catalog", True),
    "ASDF, astropy's table": ("columns.asdf", "catalog", False),
}


def make_files(program: str, rows: int, folder: Path) -> None:
    import asdf
    from astropy.io import fits
    from astropy.table import Table

    records = np.zeros(rows, FIELDS)
    records["id"], records[COLUMN] = np.arange(rows), np.random.default_rng(0).random(rows)
    asdf.AsdfFile({"catalog": records}).write_to(folder / "records.asdf")
    asdf.AsdfFile({"catalog": Table(records)}).write_to(folder / "columns.asdf")
    tree = (
        b"#ASDF 1.0.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n---\ncatalog: !core/ndarray-1.0.0 "
        b"{source: 'fits:CATALOG,1', datatype: uint8, byteorder: big, shape: [0]}\n...\n"
    )
    cell = fits.Column("ASDF_METADATA", f"{len(tree)}B", array=np.frombuffer(tree, "u1")[None])
    hdus = [fits.BinTableHDU(records, name="CATALOG"), fits.BinTableHDU.from_columns([cell])]
    hdus[1].name = "ASDF"
    fits.HDUList([fits.PrimaryHDU(), hdus[0]]).writeto(folder / "plain.fits")
    fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto(folder / "embedded.fits")
    command: list[str | Path] = [
        program,
        "from-fits",
        folder / "plain.fits",
        folder / "imported.asdf",
    ]
    subprocess.run(command, check=True, capture_output=True)


def ours(path: str, where: str) -> Any:
    with libasdf.open(path) as file:
        return file.table(where)[COLUMN][:]


def cfitsio(library: ctypes.CDLL, path: str, rows: int) -> Any:
    file, status, out = ctypes.c_void_p(), ctypes.c_int(), np.empty(rows)
    number, one = 1 + [name for name, _ in FIELDS].index(COLUMN), ctypes.c_longlong(1)
    library.fftopn(ctypes.byref(file), path.encode(), 0, ctypes.byref(status))
    count, null, start = (
        ctypes.c_longlong(rows),
        ctypes.c_double(0),
        ctypes.c_void_p(out.ctypes.data),
    )
    library.ffgcvd(file, number, one, one, count, null, start, None, ctypes.byref(status))
    library.ffclos(file, ctypes.byref(status))
    if status.value:
        sys.exit(f"CFITSIO gave status {status.value}")
    return out


def mapped(path: str, first: bytes, dtype: str, stride: int, rows: int) -> Any:
    """numpy is told where the column lies, and parses nothing."""
    with open(path, "rb") as file:
        offset = file.read().find(first)

    def read() -> Any:
        return np.ndarray(rows, dtype, np.memmap(path, mode="r"), offset, (stride,)).astype("f8")

    return read


def reader(kind: str, path: str, where: str, rows: int) -> Any:
    if kind == "ours":
        return partial(ours, path, where)
    if kind == "cfitsio":
        library = ctypes.CDLL(ctypes.util.find_library("cfitsio") or "libcfitsio.so")
        return partial(cfitsio, library, path, rows)
    column = libasdf.open(path).table(where)[COLUMN]
    assert isinstance(column, libasdf.Column)
    view = np.asarray(column, copy=False)
    return mapped(path, view[:1].tobytes(), view.dtype.str, view.strides[0], rows)


def job(read: Any, trial: Trial) -> None:
    trial.start()
    trial.answer(read())


def peak() -> int:
    """The most bytes that this process has had resident, pages of mapped files included."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(name: str, limits: str, rows: int, folder: Path) -> str:
    file, where, is_by_rows = TABLES[name]
    path, me = folder / file, [sys.executable, __file__]
    size = np.dtype(FIELDS).itemsize if is_by_rows else 8
    commands: dict[str, list[str | Path]] = {
        "ours": [*me, "--worker", "ours", path, where, str(rows)],
        "cfitsio": [*me, "--worker", "cfitsio", folder / "plain.fits", where, str(rows)],
        "numpy": [*me, "--worker", "numpy", path, where, str(rows)],
        "limit": [limits, "bandwidth", f"file={path}", "arrays=1", f"read={rows * size}"],
    }
    commands["limit"].append(f"write={rows * 8}")
    results = race(commands, Rules(), folder)
    if errors := [f"{who}: {result.error}" for who, result in results.items() if result.error]:
        sys.exit("\n".join(errors))
    if len({results[who].digest for who in ("ours", "cfitsio", "numpy")}) != 1:
        sys.exit(f"{name}: the answers differ")
    our, *theirs, limit = (1000 * min(result.times) for result in results.values())
    peers = " | ".join(f"{their:.0f} ({their / our:.1f}x)" for their in theirs)
    extra = subprocess.run([*me, "--memory", path, where], check=True, capture_output=True).stdout
    return f"| {name} | {our:.0f} | {peers} | {limit:.0f} | {int(extra) / 1e6:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the asdf program")
    parser.add_argument("limits", help="the program built from limits.rs")
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for the files")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--publish", action="store_true", help="write to docs/performance.md")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    lines = [
        f"Milliseconds for one `float64` column of {options.rows:,} rows of "
        f"{np.dtype(FIELDS).itemsize} bytes, on {hardware()}.",
        "",
        "| Table | Ours | CFITSIO | numpy | Limit | Memory, MB |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    print(*lines, sep="\n")
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        make_files(options.program, options.rows, Path(folder))
        for name in TABLES:
            lines.append(measure(name, options.limits, options.rows, Path(folder)))
            print(lines[-1], flush=True)
    if options.publish:
        splice(DOCS / "performance.md", "tables", "\n".join(lines))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--worker", kind, path, where, count]:
            serve(partial(job, reader(kind, path, where, int(count))))
        case ["--memory", path, where]:
            before, values = peak(), ours(path, where)
            print(peak() - before - values.nbytes)
        case _:
            main()

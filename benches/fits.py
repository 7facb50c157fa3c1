"""Times `asdf from-fits` and `asdf to-fits` against astropy with Python asdf, and the decoding of
tile-compressed images against astropy and funpack."""

import argparse
import filecmp
import hashlib
import importlib
import io
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import asdf
import numpy as np
from astropy.io import fits

from publish import DOCS, hardware, splice
from timing import Rules, Trial, race, seconds, serve

# The stored type, the keywords, and whether the file has checksums.
IMAGES: dict[str, tuple[str, dict[str, float], bool]] = {
    "float32": ("f4", {}, False),
    "float32 with `CHECKSUM`": ("f4", {}, True),
    "uint16": ("i2", {"BSCALE": 1, "BZERO": 32768}, False),
    "scaled int16 with `BLANK`": ("i2", {"BSCALE": 0.0123, "BZERO": 401.5, "BLANK": -32768}, False),
    "scaled int32": ("i4", {"BSCALE": 1e-5, "BZERO": 0.7}, False),
}
# The type of the pixels, and the options of fpack.
PACKED = {
    "Rice, int16": ("i2", "-r"),
    "Rice, dithered float32": ("f4", "-r"),
    "Rice, int16, 100 x 100 tiles": ("i2", "-r -t 100,100"),
    "GZIP 1, int16": ("i2", "-g1"),
    "GZIP 2, lossless float32": ("f4", "-g2 -q 0"),
    "HCOMPRESS, int16": ("i2", "-h"),
    "PLIO, int32 mask": ("i4", "-p"),
}


def make_packed(path: Path, name: str, side: int) -> None:
    """A noisy sky or a sparse mask, with a tree that lets `libasdf.open` read it directly."""
    dtype, options = PACKED[name]
    random = np.random.default_rng(0)
    pixels: np.ndarray
    if "mask" in name:
        pixels = (random.random((side, side // 8 + 1), "f4") < 0.02).repeat(8, 1)[:, :side]
    else:
        pixels = 1000 + 20 * random.standard_normal((side, side), "f4")
    plain = path.with_suffix(".plain")
    fits.writeto(plain, pixels.astype(dtype), overwrite=True)
    with path.open("wb") as out:
        subprocess.run(["fpack", *options.split(), "-C", "-S", plain], stdout=out, check=True)
    plain.unlink()
    link = {"source": "fits:1", "datatype": np.dtype(dtype).name, "byteorder": "big"}
    tag = "tag:stsci.edu:asdf/core/ndarray-1.1.0"
    text = io.BytesIO()
    asdf.AsdfFile({"data": asdf.tagged.TaggedDict(link | {"shape": [side] * 2}, tag)}).write_to(
        text
    )
    cells = np.frombuffer(text.getvalue(), "u1")[None]
    column = fits.Column("ASDF_METADATA", f"{cells.size}B", array=cells)
    hdu = fits.BinTableHDU.from_columns([column], name="ASDF")
    fits.append(path, hdu.data, hdu.header, verify=False)


def make_image(path: Path, name: str, side: int) -> None:
    dtype, keywords, checksum = IMAGES[name]
    raw = np.random.default_rng(0).integers(-32768, 32768, (side, side), "i2").astype(dtype)
    hdu = fits.PrimaryHDU(raw, do_not_scale_image_data=True)
    hdu.header.update(keywords)
    hdu.writeto(path, checksum=checksum, overwrite=True)


def python(command: str, source: str, output: Path) -> None:
    """What a user would write with astropy and Python asdf."""
    if command == "from-fits":
        with fits.open(source) as hdus:
            cards = hdus[0].header.tostring()
            asdf.AsdfFile({"data": hdus[0].data, "cards": cards}).write_to(output)
        return
    with asdf.open(source) as file:
        header = fits.Header.fromstring("\n".join(file["fits"]["hdus"][0]["cards"]), "\n")
        bitpix, data = header["BITPIX"], np.asarray(file["data"])
        scaling = {key.lower(): header.pop(key, None) for key in ("BSCALE", "BZERO")}
        blank = header.pop("BLANK", None)
        hdu = fits.PrimaryHDU(data, header)
        if bitpix > 0 and data.dtype.kind == "f":
            missing = np.isnan(data) if blank is not None else None
            with np.errstate(invalid="ignore"):
                hdu.scale(f"int{bitpix}", **scaling)
            if missing is not None:
                hdu.data[missing] = hdu.header["BLANK"] = blank
        hdu.writeto(output, checksum="CHECKSUM" in header)


def job(kind: str, words: list[str], trial: Trial) -> None:
    # The peers' scripts run this file too, and must not pay for the import.
    libasdf = importlib.import_module("libasdf") if kind == "libasdf" else None
    content = Path(words[0]).read_bytes() if kind == "md5" else b""
    trial.start()
    if kind == "command":
        subprocess.run([*words, trial.output], check=True)
    elif kind == "call":
        python(words[0], words[1], trial.output)
    elif kind == "funpack":
        subprocess.run(["funpack", "-C", "-O", trial.output, words[0]], check=True)
    elif kind in ("libasdf", "astropy"):
        if libasdf:
            with libasdf.open(words[0]) as file:
                pixels = file["data"][...]
        else:
            pixels = fits.getdata(words[0], 1)
        trial.stop()
        trial.answer(np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("=")))
    elif kind == "copy":
        shutil.copyfile(words[0], trial.output)
    else:
        hashlib.md5(content)


def measure(program: str, name: str, side: int, scratch: Path) -> list[str]:
    """The two rows of one image."""
    original, imported, back = (scratch / file for file in ("in.fits", "in.asdf", "back.fits"))
    make_image(original, name, side)
    subprocess.run([program, "from-fits", original, imported], check=True)
    subprocess.run([program, "to-fits", imported, back], check=True)
    if not filecmp.cmp(original, back, shallow=False):
        sys.exit(f"{name} did not come back")
    rows = []
    for command, source in [("from-fits", original), ("to-fits", imported)]:
        worker: list[str | Path] = [sys.executable, __file__, "--worker"]
        commands = {
            "ours": [*worker, "command", program, command, source],
            "script": [*worker, "command", sys.executable, __file__, "--script", command, source],
            "call": [*worker, "call", command, source],
            "limit": [*worker, "md5", imported]
            if source == original
            else [*worker, "copy", original],
        }
        results = race(commands, Rules(patience=5, timeout=120), scratch)
        our, script, call, limit = map(seconds, results.values())
        theirs = " | ".join(f"{their:.2f} ({their / our:.1f}x)" for their in (script, call))
        rows.append(f"| `{command}` | {name} | {our:.2f} | {theirs} | {limit:.2f} |")
        print(rows[-1], flush=True)
    for path in (original, imported, back):
        path.unlink()
    return rows


def measure_packed(program: str, name: str, side: int, scratch: Path) -> str:
    """The row of one compressed image."""
    path = scratch / "in.fits.fz"
    make_packed(path, name, side)
    worker: list[str | Path] = [sys.executable, __file__, "--worker"]
    commands = {kind: [*worker, kind, path] for kind in ("libasdf", "astropy", "funpack")}
    commands["from-fits"] = [*worker, "command", program, "from-fits", path]
    results = race(commands, Rules(patience=3, timeout=120), scratch)
    our, astropy, funpack, converting = map(seconds, results.values())
    if results["libasdf"].digest != results["astropy"].digest:
        sys.exit(f"{name}: the pixels differ from astropy's")
    theirs = " | ".join(f"{their:.2f} ({their / our:.1f}x)" for their in (astropy, funpack))
    row = f"| {name} | {our:.3f} | {theirs} | {converting:.2f} ({funpack / converting:.1f}x) |"
    print(row, flush=True)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the asdf program")
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for the files")
    parser.add_argument("--side", type=int, default=8192, help="the images' width and height")
    parser.add_argument("--publish", action="store_true", help="write the table to docs/fits.md")
    parser.add_argument("--only", default="", help="a pattern for the names of the images")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    title = (
        f"Seconds for {options.side} x {options.side} pixels, the best of five, on {hardware()}."
    )

    def table(marker: str, columns: str, rules: str, rows: Iterator[str]) -> None:
        head = [title, "", columns, rules]
        print(*head, sep="\n")
        lines = sorted(rows, key=lambda row: row.startswith("| `to-fits`"))
        if options.publish and not options.only:
            splice(DOCS / "fits.md", marker, "\n".join(head + lines))

    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        program, side, scratch = options.program, options.side, Path(folder)
        plain, packed = (filter(re.compile(options.only).search, it) for it in (IMAGES, PACKED))
        table(
            "bench",
            "| Command | Image | Ours | Python script | Python call | Limit |",
            "|---|---|--:|--:|--:|--:|",
            (row for name in plain for row in measure(program, name, side, scratch)),
        )
        table(
            "bench-packed",
            "| Image | Our read | astropy | `funpack` | `from-fits` (against `funpack`) |",
            "|---|--:|--:|--:|--:|",
            (measure_packed(program, name, side, scratch) for name in packed),
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--worker", kind, *words]:
            serve(partial(job, kind, words))
        case ["--script", command, source, output]:
            python(command, source, Path(output))
        case _:
            main()

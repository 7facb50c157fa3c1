"""Times `asdf from-fits` and `asdf to-fits` against astropy with Python asdf."""

import argparse
import filecmp
import hashlib
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import asdf
import numpy as np
from astropy.io import fits

from publish import DOCS, hardware, splice
from timing import Result, Rules, Trial, race, serve

# The stored type, the keywords, and whether the file has checksums.
IMAGES: dict[str, tuple[str, dict[str, float], bool]] = {
    "float32": ("f4", {}, False),
    "float32 with `CHECKSUM`": ("f4", {}, True),
    "uint16": ("i2", {"BSCALE": 1, "BZERO": 32768}, False),
    "scaled int16 with `BLANK`": ("i2", {"BSCALE": 0.0123, "BZERO": 401.5, "BLANK": -32768}, False),
    "scaled int32": ("i4", {"BSCALE": 1e-5, "BZERO": 0.7}, False),
}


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
    content = Path(words[0]).read_bytes() if kind == "md5" else b""
    trial.start()
    if kind == "command":
        subprocess.run([*words, trial.output], check=True)
    elif kind == "call":
        python(words[0], words[1], trial.output)
    elif kind == "copy":
        shutil.copyfile(words[0], trial.output)
    else:
        hashlib.md5(content)


def seconds(result: Result) -> float:
    if result.best is None:
        sys.exit(result.error)
    return result.best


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the asdf program")
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for the files")
    parser.add_argument("--side", type=int, default=8192, help="the images' width and height")
    parser.add_argument("--publish", action="store_true", help="write the table to docs/fits.md")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    head = [
        f"Seconds for {options.side} x {options.side} pixels, the best of five, on {hardware()}.",
        "",
        "| Command | Image | Ours | Python script | Python call | Limit |",
        "|---|---|--:|--:|--:|--:|",
    ]
    print(*head, sep="\n")
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        rows = [
            row
            for name in IMAGES
            for row in measure(options.program, name, options.side, Path(folder))
        ]
    if options.publish:
        splice(DOCS / "fits.md", "bench", "\n".join(head + sorted(rows, key=lambda row: row[:5])))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--worker", kind, *words]:
            serve(partial(job, kind, words))
        case ["--script", command, source, output]:
            python(command, source, Path(output))
        case _:
            main()

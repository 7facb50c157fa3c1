"""Times `asdf rewrite` of a Roman level 2 product against Python asdf."""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import asdf

import roman
from publish import DOCS, hardware, splice
from timing import Rules, Trial, race, seconds, serve

WCS = Path(__file__).parents[1] / "tests/data/wcs/roman_l2.asdf"


def python(source: str, compression: str, output: Path) -> None:
    """Its quickest way: with the file mapped, and neither schemas nor checksums checked."""
    asdf.get_config().validate_on_read = False
    with asdf.open(source, memmap=True) as file:
        file.write_to(output, all_array_compression=None if compression == "none" else compression)


def job(kind: str, words: list[str], trial: Trial) -> None:
    trial.start()
    if kind == "command":
        subprocess.run([*words, trial.output], check=True)
    else:
        python(words[0], words[1], trial.output)


def measure(program: str, source: Path, compression: str, name: str) -> str:
    worker: list[str | Path] = [sys.executable, __file__, "--worker"]
    commands = {
        "ours": [*worker, "command", program, "rewrite", "-c", compression, source],
        "call": [*worker, "call", source, compression],
    }
    ours, theirs = map(
        seconds, race(commands, Rules(patience=5, timeout=120), source.parent).values()
    )
    return f"| {name} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f}x |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the asdf program")
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for the files")
    parser.add_argument(
        "--product", type=Path, help="an uncompressed product, instead of a new one"
    )
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        plain, packed, back = (Path(folder, f"{name}.asdf") for name in ("plain", "lz4", "back"))
        if options.product:
            plain.symlink_to(options.product.resolve())
        else:
            roman.write(plain, WCS)
        python(str(plain), "lz4", packed)
        for source, compression in (plain, "lz4"), (packed, "none"):
            subprocess.run(
                [options.program, "rewrite", "-c", compression, source, back], check=True
            )
            with asdf.open(back, validate_checksums=True) as ours, asdf.open(plain) as theirs:
                if any((ours["roman"][key] != theirs["roman"][key]).any() for key in roman.ARRAYS):
                    sys.exit("an array has changed")
            back.unlink()
        lines = [
            f"Seconds for {plain.stat().st_size / 1e6:.0f} MB, the best of five, on {hardware()}.",
            "",
            "| `asdf rewrite` | Ours | Python asdf | Ratio |",
            "|---|--:|--:|--:|",
            measure(options.program, plain, "lz4", "To lz4"),
            measure(options.program, packed, "none", "And back"),
        ]
    print(*lines, sep="\n")
    if options.publish:
        splice(DOCS / "performance.md", "rewrite", "\n".join(lines))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--worker", kind, *words]:
            serve(partial(job, kind, words))
        case _:
            main()

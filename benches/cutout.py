"""Times `asdf cutout`, as a whole process, against astrocut in a running Python."""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import asdf
import numpy as np

import roman
from publish import DOCS, hardware, splice
from timing import Rules, Trial, race, seconds, serve

SIZE = 65
PIXEL = (2500.2, 1500.3)
BUCKET = "roman"
HERE = Path(__file__).parent


def job(program: str, source: str, ra: str, dec: str, trial: Trial) -> None:
    """`program` is ours, or else `astrocut`."""
    if program == "astrocut":
        import s3fs
        from astrocut import ASDFCutout

        # A process of ours starts with no connection and no cached listing either.
        s3fs.S3FileSystem.clear_instance_cache()
        trial.start()
        cutout = ASDFCutout([source], f"{ra} {dec}", SIZE, lite=False)
        (written,) = cutout.write_as_asdf(trial.output.parent)
        trial.stop()
        Path(written).rename(trial.output)
    else:
        options = [f"--ra={ra}", f"--dec={dec}", f"--size={SIZE}"]
        trial.start()
        subprocess.run([program, "cutout", source, trial.output, *options], check=True)
        trial.stop()
    with asdf.open(trial.output) as stamp:
        for name in roman.ARRAYS:
            trial.answer(np.ascontiguousarray(stamp["roman"][name]))


def measure(program: str, source: str, position: list[str], scratch: Path) -> str:
    worker = [sys.executable, __file__, "--worker"]
    contestants = {"ours": program, "astrocut": "astrocut"}
    commands = {name: [*worker, it, source, *position] for name, it in contestants.items()}
    ours, theirs = race(commands, Rules(patience=8, timeout=120), scratch).values()
    our, their = seconds(ours), seconds(theirs)
    if ours.digest != theirs.digest:
        sys.exit(f"the stamps of {source} differ")
    return f"{1e3 * our:.1f} | {1e3 * their:.0f} | {their / our:.1f}x"


def rows(program: str, wcs: Path, folder: Path) -> list[str]:
    products = {"plain": folder / BUCKET / "plain.asdf", "lz4": folder / BUCKET / "lz4.asdf"}
    (folder / BUCKET).mkdir()
    for name, path in products.items():
        roman.write(path, wcs, None if name == "plain" else name)
    os.sync()
    with asdf.open(products["plain"]) as file:
        position = [str(float(angle)) for angle in file["roman"]["meta"]["wcs"](*PIXEL)]
    found = []
    command = [sys.executable, str(HERE / "range_server.py"), str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            if not url.startswith("http://127.0.0.1:"):
                sys.exit("the server did not start")
            for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "FSSPEC_S3_ENDPOINT_URL"):
                os.environ[name] = url
            os.environ.update(
                AWS_EC2_METADATA_DISABLED="true",
                AWS_NO_SIGN_REQUEST="yes",
                AWS_DEFAULT_REGION="us-east-1",
                no_proxy="127.0.0.1",
                NO_PROXY="127.0.0.1",
            )
            for place in ("Local", "S3"):
                for name, path in products.items():
                    source = str(path) if place == "Local" else f"s3://{BUCKET}/{path.name}"
                    found.append(
                        f"| {place}, {name} | {measure(program, source, position, folder)} |"
                    )
                    print(found[-1], flush=True)
        finally:
            server.terminate()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the asdf program")
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for the files")
    parser.add_argument("--wcs", type=Path, help="a file with a Roman WCS")
    parser.add_argument("--publish", action="store_true", help="write to docs/performance.md")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    head = [
        f"Milliseconds for a stamp of {SIZE} pixels, the best of up to five, on {hardware()}.",
        "",
        "| Product | Ours | astrocut | Ratio |",
        "|---|--:|--:|--:|",
    ]
    print(*head, sep="\n")
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        wcs = options.wcs or HERE.parent / "examples/roman_l2.asdf"
        table = rows(options.program, wcs, Path(folder))
    if options.publish:
        splice(DOCS / "performance.md", "cutouts", "\n".join(head + table))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--worker", program, source, ra, dec]:
            warnings.simplefilter("ignore")
            serve(partial(job, program, source, ra, dec))
        case _:
            main()

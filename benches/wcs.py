"""Times world coordinates against gwcs, and from C against wcslib on a SIP fit of the same WCS."""

import argparse
import math
import re
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import asdf
import libasdf
import numpy as np

from publish import DOCS, hardware, splice
from timing import Rules, Trial, race, seconds, serve

MADE = Path(__file__).parents[1] / "tests/data/wcs/roman_l2.asdf"
PATH = "roman/meta/wcs"
MILLION, FROM_PYTHON, FROM_C = 10**6, 200, 10**5


class Job(NamedTuple):
    title: str
    kind: str
    direction: str
    target: float


JOBS = [
    Job("A million pixels to the sky", "many", "forward", 10),
    Job("A million positions to pixels", "many", "backward", 10),
    Job("One pixel to the sky, from Python", "one", "forward", 100),
    Job("One position to a pixel, from Python", "one", "backward", 100),
    Job("One pixel to the sky, from C", "c", "forward", 1),
    Job("One position to a pixel, from C", "c", "backward", 1),
    Job("Opening the file, and one pixel to the sky", "open", "forward", 20),
]


def ours(path: str) -> Any:
    with libasdf.open(path) as file:
        return file.wcs(PATH)


def theirs(path: str) -> Any:
    warnings.simplefilter("ignore")
    # The quickest way there: the rest of the tree is neither converted nor validated.
    with asdf.config_context() as config:
        config.validate_on_read = False
        with asdf.open(path, lazy_tree=True, lazy_load=False) as file:
            return file["roman"]["meta"]["wcs"]


OPENERS = {"ours": ours, "gwcs": theirs}


def converter(wcs: Any, direction: str) -> Any:
    return wcs.pixel_to_world_values if direction == "forward" else wcs.world_to_pixel_values


def prepare(who: str, kind: str, direction: str, path: str, points: str) -> Callable[[], Any]:
    """The job, once it has been done a first time."""
    convert, columns = converter(OPENERS[who](path), direction), np.load(points)
    few = columns[:, :FROM_PYTHON].T.tolist()
    convert(*few[0])
    return {
        "many": lambda: convert(*columns),
        "one": lambda: [convert(*point) for point in few],
        "open": lambda: converter(OPENERS[who](path), direction)(*few[0]),
    }[kind]


def timed(work: Callable[[], Any], trial: Trial) -> None:
    trial.start()
    work()
    trial.stop()


def write_inputs(path: str, folder: Path) -> None:
    """Also checks our answers to them."""
    wcs, own = theirs(path), ours(path)
    # A stored inverse may put a point at the very edge outside the box.
    low, high = np.transpose(wcs.pixel_bounds)
    pixel = np.random.default_rng(0).uniform(low + 1, high - 1, (MILLION, 2)).T.copy()
    for direction, points, tolerance in [
        ("forward", pixel, 1e-11),
        ("backward", np.array(wcs(*pixel)), 1e-6),
    ]:
        got, want = (converter(one, direction)(*points) for one in (own, wcs))
        np.testing.assert_allclose(got, want, 0, tolerance)
        np.save(folder / direction, points)
        points[:, :FROM_C].T.tofile(folder / f"{direction}.pairs")
    (folder / "cards").write_text(
        wcs.to_fits_sip(max_pix_error=0.01, max_inv_pix_error=0.01).tostring()
    )


def spelled(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.3g} s"
    unit, size = (
        ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6) if seconds >= 1e-6 else ("ns", 1e-9)
    )
    return f"{seconds / size:.3g} {unit}"


def measure(job: Job, path: str, driver: str, folder: Path) -> str:
    commands: dict[str, list[str | Path]]
    if job.kind == "c":
        sources: dict[str, str | Path] = {"ours": path, "wcslib": folder / "cards"}
        points = folder / f"{job.direction}.pairs"
        commands = {who: [driver, who, job.direction, own, points] for who, own in sources.items()}
    else:
        words: list[str | Path] = [job.kind, job.direction, path, folder / f"{job.direction}.npy"]
        commands = {who: [sys.executable, __file__, "--worker", who, *words] for who in OPENERS}
    results = race(commands, Rules(trials=9, patience=1), folder)
    calls = {"one": FROM_PYTHON, "c": FROM_C}.get(job.kind, 1)
    our, their = (seconds(result) / calls for result in results.values())
    means = [float(result.digest) for result in results.values() if job.kind == "c"]
    if means and not math.isclose(*means, rel_tol=1e-7 if job.direction == "forward" else 1e-4):
        sys.exit(f"{job.title}: wcslib's answers differ")
    verdict = "met" if their / our >= job.target else "SHORT"
    cells = [job.title, spelled(our), f"{[*results][1]} {spelled(their)}", f"{their / our:.1f}x"]
    return f"| {' | '.join(cells)} | {job.target:g}x {verdict} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", help="the program built from wcs_point.c")
    parser.add_argument("--scratch", type=Path, required=True, help="a folder for the points")
    parser.add_argument("--file", type=Path, default=MADE, help=f"a file with a WCS at {PATH}")
    parser.add_argument("--publish", action="store_true", help="write to docs/performance.md")
    parser.add_argument("--only", default="", help="a regular expression for row names")
    options = parser.parse_args()
    jobs = [job for job in JOBS if re.search(options.only, f"wcs-{job.kind}-{job.direction}")]
    if not jobs:
        return
    options.scratch.mkdir(parents=True, exist_ok=True)
    lines = [
        f"The WCS of `{options.file.name}`, on {hardware()}.",
        "",
        "| Work | Ours | Peer | Ratio | Target |",
        "|---|--:|--:|--:|---|",
    ]
    print(*lines, sep="\n")
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        write_inputs(str(options.file), Path(folder))
        for job in jobs:
            lines.append(measure(job, str(options.file), options.driver, Path(folder)))
            print(lines[-1], flush=True)
    if options.publish and not options.only:
        splice(DOCS / "performance.md", "wcs", "\n".join(lines))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--worker", *words]:
            serve(partial(timed, prepare(*words)))
        case _:
            main()

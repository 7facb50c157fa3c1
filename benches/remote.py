"""Times reads of a Roman level 2 product from range_server.py, beside Python asdf with fsspec.

Python asdf is tried at each of fsspec's block sizes, and its best counts.
"""

import argparse
import os
import re
import sys
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from publish import DOCS, hardware, splice
from range_server import Server
from timing import Result, Rules, Trial, race, serve

WCS = Path(__file__).parent.parent / "tests/data/wcs/roman_l2.asdf"
TILE = np.s_[2000:2064, 2000:2064]
BLOCK_SIZES = [64 << 10, 1 << 20, 5 << 20, 32 << 20, 64 << 20]
# The title, compression, path, what is read of an array, and the ratio to reach.
ROWS: dict[str, tuple[str, str | None, str, Any, float]] = {
    "remote-value": ("One value of the tree", None, "meta/exposure/nresultants", None, 2),
    "remote-tile": ("64 x 64 of `data`", None, "data", TILE, 10),
    "remote-tile-lz4": ("The same, lz4", "lz4", "data", TILE, 4),
    "remote-image": ("All of `err`, 33 MB", None, "err", ..., 2.5),
    "remote-image-lz4": ("The same, lz4", "lz4", "err", ..., 2.5),
}


def work(row: str, url: str, local: str, block_size: int) -> None:
    """Acts as a worker: ours if `block_size` is 0. Every trial opens the file anew."""
    _, _, path, part, _ = ROWS[row]

    def finish(trial: Trial, node: Any) -> None:
        value = node if part is None else node[part]
        trial.stop()
        trial.answer(np.ascontiguousarray(value))

    def ours(trial: Trial) -> None:
        trial.start()
        with libasdf.open(url) as file:
            finish(trial, file[f"roman/{path}"])

    def theirs(trial: Trial) -> None:
        trial.start()
        with (
            fsspec.open(url, block_size=block_size) as stream,
            asdf.open(stream, lazy_tree=True) as file,
        ):
            node = file["roman"]
            for key in path.split("/"):
                node = node[key]
            finish(trial, node)

    if block_size:
        import asdf
        import fsspec

        asdf.get_config().validate_on_read = False
        # The first use of each imports for seconds, which would use up the worker's turns.
        fsspec.filesystem("http")
        with asdf.open(local, lazy_tree=True) as file:
            file["roman"]["meta"]["exposure"], file["roman"]["data"]
    else:
        import libasdf
    serve(theirs if block_size else ours)


def measure(row: str, server: Server, trials: int) -> str:
    title, compression, _, _, target = ROWS[row]
    path = server.folder / f"roman_l2{'_lz4' if compression else ''}.asdf"
    if not path.exists():
        import roman

        roman.write(path, WCS, compression)
    fetched: dict[str, str] = {}

    def count(name: str, output: Path, result: Result) -> None:
        counts = server.take_counts()
        fetched[name] = f"{counts['bytes'] / 1e6:.1f} MB in {counts['requests']}"

    worker = [sys.executable, __file__, "--worker", row, f"{server.url}/{path.name}", str(path)]
    commands = {str(size): [*worker, str(size)] for size in [0, *BLOCK_SIZES]}
    server.take_counts()
    results = race(commands, Rules(trials, patience=4), server.folder, count)
    ours = results.pop("0")
    size, theirs = min(results.items(), key=lambda item: item[1].best or np.inf)
    if not ours.best or not theirs.best or ours.answer != theirs.answer:
        sys.exit(f"{row}: {ours.error or theirs.error or 'the answers differ'}")
    cells = [title, f"{1000 * ours.best:.0f}", fetched["0"], f"{1000 * theirs.best:.0f}"]
    cells += [fetched[size], f"{int(size) >> 10} KiB", f"{theirs.best / ours.best:.1f}x"]
    return f"| {' | '.join(cells)} | {target:g}x |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--only", default="", help="a regular expression for row names")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    server = Server(options.scratch)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]

    headings = "libasdf, ms | Requests | Python asdf, ms | Requests | Block size | Ratio | Target"
    lines = [f"| Work | {headings} |", "|---" + "|--:" * 7 + "|"]
    print(*lines, sep="\n")
    for row in ROWS:
        if re.search(options.only, row):
            lines.append(measure(row, server, options.trials))
            print(lines[-1], flush=True)
    if options.publish and not options.only:
        peers = f"Python asdf {version('asdf')} with fsspec {version('fsspec')}"
        heading = f"Against {peers}, on {hardware()}.\n"
        splice(DOCS / "performance.md", "remote", "\n".join([heading, *lines]))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--worker"]:
        work(sys.argv[2], sys.argv[3], sys.argv[4], int(sys.argv[5]))
    else:
        main()

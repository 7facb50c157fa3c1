"""Times the Python package beside Python asdf."""

import argparse
import re
import sys
from pathlib import Path

import asdf

import package_jobs
from publish import DOCS, hardware, splice
from timing import Result, Rules, race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--only", default="", help="a regular expression for row names")
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    folder = options.scratch / "package"
    folder.mkdir(parents=True, exist_ok=True)

    lines = ["| Work | libasdf, ms | Python asdf, ms | Ratio |", "|---|--:|--:|--:|"]
    print(*lines, sep="\n")
    for row, (name, _) in package_jobs.ROWS.items():
        if not re.search(options.only, row):
            continue
        make, compression = package_jobs.INPUTS[name]
        if not (path := folder / f"{name}.asdf").exists():
            asdf.AsdfFile(make()).write_to(path, all_array_compression=compression)
        worker = [sys.executable, package_jobs.__file__]
        commands = {side: [*worker, side, row, str(folder)] for side in ("ours", "theirs")}
        results = race(commands, Rules(patience=10, timeout=60), folder)
        lines.append(line(row, results["ours"], results["theirs"]))
        print(lines[-1], flush=True)
    if options.publish and not options.only:
        heading = f"Against Python asdf {asdf.__version__}, on {hardware()}.\n"
        splice(DOCS / "performance.md", "package", "\n".join([heading, *lines]))


def line(row: str, ours: Result, theirs: Result) -> str:
    if not ours.best or not theirs.best or ours.answer != theirs.answer:
        sys.exit(f"{row}: {ours.error or theirs.error or 'the answers differ'}")
    times = f"{1000 * ours.best:.2f} | {1000 * theirs.best:.2f}"
    return f"| {row} | {times} | {theirs.best / ours.best:.1f}x |"


if __name__ == "__main__":
    main()

"""Times the validation of a Roman level 2 product, beside Python asdf."""

import argparse
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from publish import DOCS, hardware, splice
from timing import Rules, Trial, race, serve

WCS = Path(__file__).parent.parent / "tests/data/wcs/roman_l2.asdf"
# The title, and the ratio to reach.
ROWS = {
    "loaded": ("Open and validate, with the schemas loaded", 30),
    "command": ("`asdf validate` against `asdftool validate`", 20),
}


def work(row: str, who: str, path: str, program: str) -> None:
    """Acts as a worker. Python asdf makes no objects of the tree."""
    if row == "command":
        from libasdf.schemas import folders

        env = os.environ | {"ASDF_SCHEMA_PATH": os.pathsep.join(folders())}
        command = [program, "validate", path]
        if who != "ours":
            command[0] = str(Path(sys.executable).with_name("asdftool"))
            command.append("--skip-block-validation")

        def validate() -> None:
            subprocess.run(command, env=env, check=True, capture_output=True)
    elif who == "ours":
        import libasdf

        def validate() -> None:
            with libasdf.open(path) as file:
                if problems := file.validate(strict=True):
                    raise ValueError(problems)
    else:
        import asdf

        asdf.get_config().validate_on_read = True

        def validate() -> None:
            asdf.open(path, lazy_tree=True).close()

    def job(trial: Trial) -> None:
        trial.start()
        validate()
        trial.stop()

    validate()
    serve(job)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True)
    parser.add_argument("--scratch", type=Path, required=True)
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    path = options.scratch / "roman_l2.asdf"
    if not path.exists():
        import roman

        roman.write(path, WCS)
    lines = ["| Work | libasdf, ms | Python asdf, ms | Ratio | Target |", "|---" + "|--:" * 4 + "|"]
    for row, (title, target) in ROWS.items():
        worker = [sys.executable, __file__, "--worker", row]
        commands = {who: [*worker, who, str(path), options.program] for who in ("ours", "python")}
        results = race(commands, Rules(9, patience=6), options.scratch, lambda *_: None)
        ours, theirs = results["ours"].best, results["python"].best
        if not ours or not theirs:
            raise SystemExit(f"{row}: {results['ours'].error} {results['python'].error}")
        figures = f"{ours * 1e3:.2f} | {theirs * 1e3:.1f} | {theirs / ours:.0f}x | {target}x"
        lines.append(f"| {title} | {figures} |")
    print(*lines, sep="\n")
    if options.publish:
        heading = f"Against Python asdf {version('asdf')}, on {hardware()}.\n"
        splice(DOCS / "performance.md", "validate", "\n".join([heading, *lines]))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--worker"]:
        work(*sys.argv[2:])
    else:
        main()

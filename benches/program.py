"""program.py PROGRAM COMMAND [NAME=VALUE...]: the worker for an `asdf` program."""

import re
import shlex
import subprocess
import sys
from functools import partial

from timing import Trial, serve

# Colour, and a position that upstream gets wrong once the tree outgrows its read buffer.
UNCOMPARED = re.compile(rb"\x1b\[[0-9;]*m|Tree end position: .*")


def run(program: str, command: str, settings: dict[str, str], trial: Trial) -> None:
    """The answer is what the command prints."""
    argv = [program, command, *shlex.split(settings.get("options", "")), settings["file"]]
    with trial.output.open("wb") as printed:
        trial.start()
        subprocess.run([*argv, "-"] if command == "dd" else argv, stdout=printed, check=True)
        trial.stop()
    output = trial.output.read_bytes()
    trial.answer(output if command == "dd" else UNCOMPARED.sub(b"", output))


if __name__ == "__main__":
    program, command, *pairs = sys.argv[1:]
    serve(partial(run, program, command, dict(pair.split("=", 1) for pair in pairs)))

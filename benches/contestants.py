"""Who takes part, how each is started, and whether their answers agree."""

import sys
from dataclasses import dataclass
from pathlib import Path

import asdf

import python_asdf
from timing import START_SECONDS, Result, Trial, Worker, WorkerError
from workloads import Job, Workload

HERE = Path(__file__).parent
OURS, UPSTREAM, PORT, PYTHON, LIMIT = "ours", "upstream", "port", "python", "limit"
PEERS = (UPSTREAM, PORT, PYTHON)

Command = list[str | Path]


@dataclass(frozen=True)
class Field:
    """The contestants of a run."""

    driver: Path
    limits: Path | None
    libraries: dict[str, Path]
    programs: dict[str, Path]
    inputs: Path

    def library_commands(self, argv: list[str]) -> dict[str, Command]:
        return {name: [self.driver, path, *argv] for name, path in self.libraries.items()}

    def commands(self, row: Workload) -> dict[str, Command]:
        argv = row.job.argv(self.inputs)
        commands: dict[str, Command]
        if row.program:
            worker: Command = [sys.executable, HERE / "program.py"]
            commands = {name: [*worker, path, *argv] for name, path in self.programs.items()}
        else:
            commands = self.library_commands(argv)
            commands[PYTHON] = [sys.executable, HERE / "python_asdf.py", *argv]
        if row.limit and self.limits:
            commands[LIMIT] = [self.limits, *row.limit.argv(self.inputs)]
        return commands

    def read_back(self, row: Workload, name: str, written: Path, result: Result) -> None:
        """Makes what a written file holds its writer's answer. Upstream must read ours alike."""
        if name == LIMIT or not row.read_back:
            return
        result.size = written.stat().st_size
        for job in row.read_back:
            digest = self.read_with_python(job, written)
            # Checksums differ with the compressed bytes; `verify` fails on a bad one.
            if job.name == "verify":
                continue
            result.contents += digest
            if name == OURS and UPSTREAM in self.libraries:
                command = self.library_commands(job.argv(self.inputs, file=written))[UPSTREAM]
                if digest_of(command, START_SECONDS) != digest:
                    raise WorkerError("wrong: upstream does not read the file as Python asdf does")

    def read_with_python(self, job: Job, file: Path) -> str:
        try:
            asdf.open(file).close()
            return python_digest(job.argv(self.inputs, file=file))
        except Exception as error:
            raise WorkerError(f"wrong: Python asdf cannot read the file: {error!r:.200}") from error


def python_digest(argv: list[str]) -> str:
    """Python asdf's answer to a job that only reads."""
    trial = Trial(Path())
    python_asdf.bind(*argv)(trial)
    return trial.digest


def digest_of(command: Command, timeout: float) -> str | None:
    """A worker's answer to a job that only reads, or None if it fails."""
    with Worker(command) as worker:
        try:
            return worker.trial(Path(), timeout)[1]
        except WorkerError:
            return None


def compare_answers(results: dict[str, Result]) -> bool:
    """Marks those who differ from Python asdf, or else from upstream. False if neither answered."""
    for judge in (PYTHON, UPSTREAM):
        if judge in results and not results[judge].error:
            for name, result in results.items():
                if name != LIMIT and not result.error and result.answer != results[judge].answer:
                    result.error = f"wrong: the answer differs from {judge}'s"
            return True
    return False

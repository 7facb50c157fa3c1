"""Times contestants side by side, each in a process of its own. Knows nothing of ASDF.

A worker is a program that prints "ready" once it has loaded. Then, for each line of input (a path
that it may write to), it does its job once and prints the seconds taken and a digest of its
answers. `serve` makes a worker of a Python function.
"""

import gc
import os
import re
import select
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

START_SECONDS = 60
SAMPLE_SECONDS = 0.0005


class Trial:
    """A stopwatch, and a CRC-32 of the answers that is computed while it is stopped."""

    def __init__(self, output: Path) -> None:
        self.output = output
        self.seconds = 0.0
        self.crc = 0
        self.started: float | None = None

    @property
    def digest(self) -> str:
        return f"{self.crc:08x}"

    def start(self) -> None:
        self.started = time.perf_counter()

    def stop(self) -> None:
        if self.started is not None:
            self.seconds += time.perf_counter() - self.started
        self.started = None

    def answer(self, data: Any) -> None:
        """Adds contiguous bytes to the digest, at no cost in time."""
        was_running = self.started is not None
        self.stop()
        self.crc = zlib.crc32(data, self.crc)
        if was_running:
            self.start()


def serve(job: Callable[[Trial], None]) -> None:
    """Acts as a worker until the input ends. The job is timed from its call of `Trial.start`."""
    gc.disable()
    gc.freeze()
    print("ready", flush=True)
    for line in sys.stdin:
        trial = Trial(Path(line.rstrip("\n")))
        job(trial)
        trial.stop()
        gc.collect()
        print(trial.seconds, trial.digest, flush=True)


class WorkerError(Exception):
    """A worker gave no answer."""


class Worker:
    """The runner's end of a worker process."""

    def __init__(self, command: Sequence[str | Path]) -> None:
        self.log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log, bufsize=0
        )
        self.ready = False

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.communicate()
        self.log.close()

    def wait_until_ready(self) -> None:
        if not self.ready:
            self.ready = bool(self.reply(START_SECONDS))

    def private_memory(self) -> int:
        """Resident bytes that no file backs."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status)))

    def reply(self, timeout: float, samples: list[int] | None = None) -> str:
        """The worker's next line. Its memory is added to `samples` in the meantime."""
        assert self.process.stdout
        deadline = time.monotonic() + timeout
        step = timeout if samples is None else SAMPLE_SECONDS
        while not select.select([self.process.stdout], [], [], step)[0]:
            if time.monotonic() >= deadline:
                self.process.kill()
                raise WorkerError(f"over {timeout:g} s")
            if samples is not None:
                samples.append(self.private_memory())
        if line := self.process.stdout.readline():
            return line.decode()
        status = self.process.wait()
        self.log.seek(0)
        last_words = self.log.read().splitlines()[-1:]
        raise WorkerError(f"exit status {status}: {''.join(last_words)[:200]}")

    def trial(
        self, output: Path, timeout: float, samples: list[int] | None = None
    ) -> tuple[float, str]:
        """Has the job done once, and gives its seconds and digest."""
        assert self.process.stdin
        self.wait_until_ready()
        if samples is not None:
            samples.append(self.private_memory())
        self.process.stdin.write(os.fsencode(output) + b"\n")
        seconds, digest = self.reply(timeout, samples).split()
        return float(seconds), digest


@dataclass
class Result:
    """How one contestant did on one job."""

    times: list[float] = field(default_factory=list)
    digest: str = ""
    error: str = ""
    memory: int | None = None  # the peak growth of private memory in the first trial
    size: int | None = None  # of the file that it wrote
    contents: str = ""  # a digest of what that file holds

    @property
    def answer(self) -> tuple[str, str]:
        return self.digest, self.contents

    @property
    def best(self) -> float | None:
        return min(self.times) if self.times and not self.error else None


@dataclass(frozen=True)
class Rules:
    """How long a race goes on."""

    trials: int = 5
    patience: float = 2.0  # a contestant sits out once its trials add up to this many seconds
    timeout: float = 6.0
    watch_memory: bool = False


def seconds(result: Result) -> float:
    """Its best time. A contestant that failed ends the benchmark."""
    if result.best is None:
        sys.exit(result.error)
    return result.best


def race(
    commands: Mapping[str, Sequence[str | Path]],
    rules: Rules,
    scratch: Path,
    inspect: Callable[[str, Path, Result], None] | None = None,
) -> dict[str, Result]:
    """Runs the workers in turns. `inspect` sees the file that each wrote in its first trial."""
    results = {name: Result() for name in commands}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=scratch)))
        workers = {name: stack.enter_context(Worker(argv)) for name, argv in commands.items()}

        def turns() -> Iterator[tuple[str, Result]]:
            for name, result in results.items():
                if not result.error and sum(result.times) < rules.patience:
                    yield name, result

        # No trial starts while another worker is still loading.
        for name, result in turns():
            with noting_errors(result):
                workers[name].wait_until_ready()
        for number in range(rules.trials):
            for name, result in turns():
                output = folder / f"{name}-{number}.asdf"
                with noting_errors(result):
                    take_turn(workers[name], output, rules, result)
                    if inspect and number == 0:
                        inspect(name, output, result)
                output.unlink(missing_ok=True)
    return results


@contextmanager
def noting_errors(result: Result) -> Iterator[None]:
    try:
        yield
    except WorkerError as error:
        result.error = str(error)


def take_turn(worker: Worker, output: Path, rules: Rules, result: Result) -> None:
    samples: list[int] | None = [] if rules.watch_memory and not result.times else None
    seconds, digest = worker.trial(output, rules.timeout, samples)
    if result.times and digest != result.digest:
        raise WorkerError("wrong: the answer changed between trials")
    result.times.append(seconds)
    result.digest = digest
    if samples:
        result.memory = max(samples) - samples[0]

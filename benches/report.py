"""Turns results into ratios, verdicts and tables."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from contestants import LIMIT, OURS, PEERS, PYTHON, UPSTREAM
from timing import Result
from workloads import Workload

TARGET, MEAN_TARGET, MEAN_CAP = 2.0, 2.5, 4.0
NEAR_LIMIT, NEAR_SIZE = 1.15, 1.05
SPARE_MEMORY = 8 << 20
LIMIT_NAMES = {
    "bandwidth": "memory",
    "fetch": "latency",
    "md5": "MD5",
    "decode": "codec",
    "encode": "codec",
}
HEADINGS = ("Ours", "Upstream", "Port", "Python", "Ratio", "Limit", "Verdict")


@dataclass(frozen=True)
class Row:
    """A workload and how everyone did on it."""

    group: str
    workload: Workload
    results: dict[str, Result]
    checked: bool  # whether there was a peer's answer to compare with

    def best(self, name: str) -> float | None:
        return self.results[name].best if name in self.results else None

    def speedup(self, *others: str) -> float | None:
        """How many times faster we are than the fastest of `others`."""
        ours, times = self.best(OURS), [time for name in others if (time := self.best(name))]
        return min(times) / ours if ours and times else None

    @property
    def ratio(self) -> float | None:
        return self.speedup(*PEERS)

    @property
    def failed(self) -> bool:
        return OURS in self.results and bool(self.results[OURS].error)

    @property
    def verdict(self) -> str:
        if self.ratio is None:
            return "FAILED" if self.failed else ""
        if self.ratio < 1:
            return "SLOWER"
        if self.ratio >= TARGET:
            return "met"
        # A limit that we clearly beat was measured badly, and excuses nothing.
        is_near = 1 / NEAR_LIMIT <= (self.speedup(LIMIT) or 0) <= NEAR_LIMIT
        return "at limit" if is_near else "SHORT"

    @property
    def size_ratio(self) -> float | None:
        ours, upstream = (self.results.get(name, Result()).size for name in (OURS, UPSTREAM))
        return ours / upstream if self.workload.compressed and ours and upstream else None

    @property
    def excess_memory(self) -> int | None:
        """What we used beyond what the job cannot do without."""
        used, needed = self.results.get(OURS, Result()).memory, self.workload.memory
        return None if used is None or needed is None else used - needed

    def cells(self) -> list[str]:
        limit, floor = self.workload.limit, self.best(LIMIT)
        return [
            *(time_cell(self.results.get(name)) for name in (OURS, *PEERS)),
            f"{self.ratio:.2f}x" if self.ratio else "-",
            f"{milliseconds(floor)} {LIMIT_NAMES[limit.name]}" if limit and floor else "-",
            self.verdict,
        ]

    def remarks(self) -> Iterator[str]:
        for name, result in self.results.items():
            if result.error and not result.error.startswith("over"):
                yield f"{self.workload.name}, {name}: {result.error}"


def milliseconds(seconds: float) -> str:
    value = seconds * 1000
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def time_cell(result: Result | None) -> str:
    if result is None:
        return "-"
    if result.best is None:
        kind = result.error.partition(":")[0]
        return "failed" if kind.startswith("exit") else kind
    return milliseconds(result.best) + (" (1)" if len(result.times) == 1 else "")


def terminal_line(name: str, cells: Sequence[str]) -> str:
    *figures, limit, verdict = cells
    return f"{name:25}{''.join(f'{cell:>11}' for cell in figures)}{limit:>14}  {verdict}"


def markdown_table(rows: Sequence[Row]) -> str:
    lines = [["Work", *HEADINGS], ["---", *["---:"] * (len(HEADINGS) - 1), "---"]]
    lines += [[row.workload.title, *row.cells()[:-1], row.verdict.lower()] for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def by_group(rows: Sequence[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(row)
    return groups


def verdicts(rows: Sequence[Row]) -> Iterator[str]:
    """A line for each target that these rows can judge."""

    def judge(target: str, judged: Sequence[Row], misses: Callable[[Row], object]) -> Iterator[str]:
        if missed := [row.workload.name for row in judged if misses(row)]:
            yield f"{target}: missed by {len(missed)} of {len(judged)} ({', '.join(missed)})"
        elif judged:
            yield f"{target}: met by {len(judged)} of {len(judged)}"

    rows = [row for row in rows if OURS in row.results]
    yield from judge(
        "The same answers as the peers",
        [row for row in rows if row.checked or row.failed],
        lambda row: row.failed,
    )
    for group, members in by_group(rows).items():
        if ratios := [min(row.ratio, MEAN_CAP) for row in members if row.ratio]:
            mean = statistics.geometric_mean(ratios)
            yield (
                f"Geometric mean of {len(ratios)} {group} rows, none counted above {MEAN_CAP:g}x: "
                f"{mean:.2f}x, target {MEAN_TARGET:g}x {'met' if mean >= MEAN_TARGET else 'missed'}"
            )
    timed = [row for row in rows if row.ratio]
    yield from judge(
        f"{TARGET:g}x the fastest peer, or within {NEAR_LIMIT - 1:.0%} of the limit",
        timed,
        lambda row: row.verdict in ("SHORT", "SLOWER"),
    )
    yield from judge("No slower than a peer", timed, lambda row: row.verdict == "SLOWER")
    yield from judge(
        f"One image at {TARGET:g}x upstream and ahead of Python",
        [row for row in timed if row.group == "image" and row.best(UPSTREAM) and row.best(PYTHON)],
        lambda row: (row.speedup(UPSTREAM) or 0) < TARGET or (row.speedup(PYTHON) or 0) <= 1,
    )
    sized = [row for row in rows if row.size_ratio]
    sizes = ", ".join(f"{row.workload.name} {row.size_ratio:.1%}" for row in sized)
    yield from judge(
        f"Compressed size at most {NEAR_SIZE:.0%} of upstream's ({sizes})",
        sized,
        lambda row: (row.size_ratio or 0) > NEAR_SIZE,
    )
    watched = [row for row in rows if row.excess_memory is not None]
    worst = max((row.excess_memory or 0 for row in watched), default=0)
    yield from judge(
        f"Memory within {SPARE_MEMORY >> 20} MiB of the job's need (worst {worst / 2**20:+.1f})",
        watched,
        lambda row: (row.excess_memory or 0) > SPARE_MEMORY,
    )
    if unjudged := [row.workload.name for row in rows if not row.checked and not row.failed]:
        yield f"No peer's answer to compare with: {', '.join(unjudged)}"

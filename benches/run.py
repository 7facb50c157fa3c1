"""Times this library beside its peers. `make bench` builds what this needs and calls it."""

import argparse
import json
import re
import zlib
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import asdf

import corpus
import publish
import python_asdf
import report
from contestants import OURS, PEERS, PORT, UPSTREAM, Field, compare_answers
from inputs import Input
from report import Row
from timing import Result, Rules, race
from workloads import SCALES, Workload, table

GROUP_TITLES = {"main": "Main workloads", "image": "One image", "wide": "Wider workloads"}


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).absolute()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--scratch", type=existing, required=True, help="the folder for inputs and results")
    add("--driver", type=existing, required=True, help="the program built from driver/")
    add("--limits", type=existing, help="the program built from limits.rs")
    for name in (OURS, UPSTREAM, PORT):
        add(f"--{name}", type=existing, help="a libasdf.so")
        add(f"--{name}-program", type=existing, help="an `asdf` program")
    add("--corpus", type=existing, help="a folder of real files")
    add("--only", type=re.compile, default="", help="a pattern for the names of rows or groups")
    add("--scale", choices=SCALES, default="usual")
    add("--trials", type=int, help="the most trials of a contestant on a row")
    add("--ours-only", action="store_true", help="take the peers' results from earlier runs")
    add("--publish", action="store_true", help="rewrite the figures in docs/")
    arguments = parser.parse_args()
    whole = arguments.scale == "usual" and not (arguments.only.pattern or arguments.ours_only)
    if arguments.publish and not (
        whole and arguments.ours and arguments.upstream and arguments.port
    ):
        parser.error("publishing needs every row and every peer, at the usual scale")
    return arguments


def make_field(arguments: argparse.Namespace) -> Field:
    def given(suffix: str) -> dict[str, Path]:
        paths = {name: getattr(arguments, name + suffix) for name in (OURS, UPSTREAM, PORT)}
        return {name: path for name, path in paths.items() if path}

    folder = arguments.scratch / "inputs"
    folder.mkdir(exist_ok=True)
    return Field(arguments.driver, arguments.limits, given(""), given("_program"), folder)


def warm_cache(workload: Workload, folder: Path) -> None:
    for setting in workload.job.settings.values():
        if isinstance(setting, Input):
            with setting.path(folder).open("rb") as file:
                while file.read(1 << 20):
                    pass


def measure(group: str, workload: Workload, field: Field, arguments: argparse.Namespace) -> Row:
    scale = SCALES[arguments.scale]
    rules = Rules(
        trials=arguments.trials or (5 if scale >= 1 else 25),
        patience=Rules.patience * max(scale, 1),
        # The size check needs upstream's file, however slow.
        timeout=Rules.timeout * max(scale, 1) * (4 if workload.compressed else 1),
        watch_memory=workload.memory is not None,
    )
    commands = field.commands(workload)
    if arguments.ours_only:
        commands = {name: command for name, command in commands.items() if name not in PEERS}
    warm_cache(workload, field.inputs)
    results = race(commands, rules, arguments.scratch, partial(field.read_back, workload))

    job = "\n".join(workload.job.argv(field.inputs))
    for name in PEERS:
        record = arguments.scratch / "peers" / f"{name}-{zlib.crc32(job.encode()):08x}.json"
        if name in results:
            write_json(record, asdict(results[name]))
        elif arguments.ours_only and record.exists():
            results[name] = Result(**json.loads(record.read_text()))
    return Row(group, workload, results, compare_answers(results))


def write_json(path: Path, value: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value, indent=1) + "\n")


def as_json(row: Row) -> dict[str, Any]:
    results = {name: asdict(result) for name, result in row.results.items()}
    return {"group": row.group, "ratio": row.ratio, "verdict": row.verdict, "results": results}


def publish_figures(rows: list[Row]) -> None:
    groups = report.by_group(rows)
    ratios = {row.workload.title: row.ratio for row in groups["main"] if row.ratio}
    chart = publish.bar_chart("Speed relative to the fastest peer", ratios, report.TARGET)
    (publish.DOCS / "performance.svg").write_text(chart)
    parts = [
        f"Milliseconds on {publish.hardware()}, with Python asdf {asdf.__version__}.",
        "![Speed relative to the fastest peer on each main workload](performance.svg)",
        "\n".join(f"- {line}." for line in report.verdicts(rows)),
    ]
    for group, members in groups.items():
        parts += [f"### {GROUP_TITLES[group]}", report.markdown_table(members)]
    publish.splice(publish.DOCS / "performance.md", "bench", "\n\n".join(parts))


def main() -> None:
    arguments = parse_arguments()
    python_asdf.configure()
    field = make_field(arguments)
    listing = corpus.listing(arguments.corpus, field) if arguments.corpus else None
    chosen = [
        (group, workload)
        for group, members in table(SCALES[arguments.scale], listing).items()
        for workload in members
        if arguments.only.fullmatch(group) or arguments.only.search(workload.name)
        if field.programs or not workload.program
    ]
    if not chosen:
        raise SystemExit(f"no row matches {arguments.only.pattern}")

    print(f"Milliseconds on {publish.hardware()}, {arguments.scale} sizes; (1) marks a single run.")
    if arguments.ours_only:
        print("The peers' figures are from earlier runs.")
    print(report.terminal_line("", report.HEADINGS))
    rows = []
    for group, workload in chosen:
        rows.append(measure(group, workload, field, arguments))
        print(report.terminal_line(workload.name, rows[-1].cells()), flush=True)
    print("", *(line for row in rows for line in row.remarks()), *report.verdicts(rows), sep="\n")

    path = arguments.scratch / f"results-{arguments.scale}.json"
    write_json(path, {row.workload.name: as_json(row) for row in rows})
    print(f"Every trial is in {path}")
    if any(row.failed for row in rows):
        raise SystemExit("This library failed or gave a wrong answer")
    if arguments.publish:
        publish_figures(rows)


if __name__ == "__main__":
    main()

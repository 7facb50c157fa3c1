"""Runs every example in the README and in docs/.

The blocks of a page run in order in one folder, which starts with the sample files. A `text` block
right after an example is its output. Commands that build or install are fenced as `console`.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLE = re.compile(
    r"^```(c|cpp|python|sh)\n(.*?)^```\n(?:\n?```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL
)
ALL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in ALL_PAGES if EXAMPLE.search(page.read_text())]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_says(page, installation, run, tmp_path):
    shutil.copytree(ROOT / "tests/data/reports", tmp_path, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    programs = [installation.prefix / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    env = {"PATH": os.pathsep.join(map(str, programs))}
    for number, example in enumerate(EXAMPLE.finditer(page.read_text())):
        language, code, output = example.groups()
        source = tmp_path / f"example_{number}.{'py' if language == 'python' else language}"
        source.write_text(code)
        if language in ("c", "cpp"):
            command = [installation.build(source, source.with_suffix(""), "-pthread").path]
        else:
            command = [sys.executable, source] if language == "python" else ["sh", "-e", source]
        printed = run(*command, cwd=tmp_path, env=env).stdout
        assert output is None or printed == output, code


def test_tile_example_writes_an_image_and_cuts_from_any_file(build, tmp_path):
    tile = build(ROOT / "examples/tile.c")
    rows = tile.run(cwd=tmp_path, valgrind=True).stdout.splitlines()
    assert rows[0] == "/data: float32[238:242 of 480, 317:323 of 640]"
    assert [[float(word) for word in row.split()] for row in rows[1:]] == [
        [1000 * y + x for x in range(317, 323)] for y in range(238, 242)
    ]
    assert tile.run("image.asdf", "data", cwd=tmp_path).stdout.splitlines() == rows
    for arguments, cause in [
        (["missing.asdf"], "No such file"),
        (["image.asdf", "meta"], "no array at that path"),
        ([ROOT / "LICENSE"], "ASDF"),
    ]:
        failed = tile.run(*arguments, cwd=tmp_path, check=False)
        assert failed.returncode == 1
        assert cause in failed.stderr

"""Validation from C and by the program. python/tests holds its verdicts to Python asdf's."""

import json
import shutil
import sys
from pathlib import Path

import asdf_standard
import pytest

DATA = Path(__file__).parent.parent / "tests/data"
STANDARD = Path(asdf_standard.__file__).parent / "resources/stable"
BAD = """#ASDF 1.0.0
#ASDF_STANDARD 1.6.0
%YAML 1.1
%TAG ! tag:stsci.edu:asdf/
--- !core/asdf-1.1.0
"tool\\e\\x9b": !core/software-1.0.0 {name: x}
mine: !<asdf://example.org/mine-1.0.0> 1
...
"""


@pytest.fixture
def validate(program, tmp_path):
    (tmp_path / "bad.asdf").write_text(BAD)
    (tmp_path / "odd.asdf").write_text(BAD.replace("name: x", "name: x, version: y"))
    return lambda *words, **options: program("validate", "--schemas", STANDARD, *words, **options)


def test_from_c(build):
    build("validate.c").run(STANDARD, env={"ASDF_SCHEMA_PATH": STANDARD}, valgrind=True)


def test_the_status_is_that_of_diff(validate):
    assert validate(DATA / "reports/crlf.asdf").stdout == ""
    assert "mine-1.0.0 (1 node): the tag was not checked" in validate("odd.asdf").stdout
    validate("odd.asdf", "--strict", status=1)
    printed = validate("odd.asdf", "bad.asdf", status=1).stdout
    assert "bad.asdf: line 6: " in printed
    assert 'the key "version" is missing [http://stsci.edu/schemas/asdf/core/software' in printed
    assert not set(printed) & {"\x1b", "\x9b"}
    assert "missing.asdf" in validate("missing.asdf", "bad.asdf", status=2).stderr


def test_json_has_a_line_for_each_file(validate):
    printed = validate("--json", "odd.asdf", "bad.asdf", status=1).stdout
    odd, bad = map(json.loads, printed.splitlines())
    assert (odd["valid"], odd["unchecked"][0]["count"], bad["valid"]) == (True, 1, False)
    assert (bad["problems"][0]["line"], "tool\x1b\x9b" in bad["problems"][0]["path"]) == (6, True)
    assert not set(printed) & {"\x1b", "\x9b"}


def test_a_custom_schema_can_refer_to_its_neighbours(validate, tmp_path):
    (tmp_path / "top.yaml").write_text("properties: {mine: {$ref: 'parts/part.json#/a'}}")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/part.json").write_text('{"a": {"type": "object"}}')
    assert "not of type object" in validate("--schema", "top.yaml", "odd.asdf", status=1).stdout


def test_the_files_that_the_program_writes_are_valid(program, run, tmp_path):
    folders = run(sys.executable, "-m", "libasdf.schemas").stdout.strip()
    assert str(STANDARD) in folders
    program("from-fits", DATA / "cases/stokes_third.fits", "cube.asdf")
    program("cube", "build", "cube.asdf", "built.asdf")
    program("from-fits", DATA / "cases/heap_gap.fits", "table.asdf")
    program("from-fits", DATA / "cases/rice_image.fits.fz", "image.asdf")
    program("rewrite", DATA / "cases/embedded_tree.fits", "embedded.asdf")
    shutil.copy(DATA / "wcs/roman_l2.asdf", tmp_path)
    program("set", "roman_l2.asdf", "note", "text")
    written = sorted(path.name for path in tmp_path.glob("*.asdf"))
    assert program("validate", "--strict", *written, env={"ASDF_SCHEMA_PATH": folders}).stdout == ""

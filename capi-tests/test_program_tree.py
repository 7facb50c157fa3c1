"""`asdf get`, `set` and `search`, against Python asdf and numpy."""

import json
import random
import shutil

import asdf
import numpy as np
import pytest
import yaml
from samples import REPORTS, block, blocks_of, document, outline, python_tree, stored_in

ARRAYS = """complex_blocks float16_bool8 fortran_order masked_blocks masked_inline negative_strides
nonfinite numeric_types streamed_rows string_arrays structured_big_endian structured_nested
zero_dim zero_length_blocks""".split()


def assert_printed(printed, wanted):
    """Holds parsed output against an array, in the array's own precision."""
    if wanted.dtype.names:
        for name in wanted.dtype.names:
            assert_printed([record[name] for record in printed], wanted[name])
        return
    printed = np.array(printed, dtype=object).reshape(wanted.shape)
    missing = np.ma.getmaskarray(wanted)
    assert [value is None for value in printed.flat] == list(missing.flat)
    values = list(printed[~missing])
    values = [complex(value) for value in values] if wanted.dtype.kind == "c" else values
    np.testing.assert_array_equal(np.array(values, wanted.dtype), np.asarray(wanted)[~missing])


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize("name", ARRAYS)
def test_get_prints_what_python_reads(program, name):
    path = REPORTS / f"{name}.asdf"
    arrays = {key: value for key, value in python_tree(path).items() if hasattr(value, "dtype")}
    assert arrays
    for key, array in arrays.items():
        assert_printed(yaml.safe_load(program("get", path, key).stdout), array[...])
        assert_printed(strict_json(program("get", path, key, "--json").stdout), array[...])


def test_slices_are_numpys(program, tmp_path):
    whole = np.arange(120, dtype=">i2").reshape(6, 5, 4).T
    whole = np.ma.array(whole, mask=whole % 7 == 0)
    asdf.AsdfFile({"data": whole}).write_to(tmp_path / "in", all_array_compression="zlib")
    chance = random.Random(1)

    def term():
        start, stop = (chance.choice(["", chance.randint(-8, 8)]) for _ in range(2))
        return chance.choice(
            [f"{chance.randint(-4, 3)}", f"{start}:{stop}:{chance.choice([1, -1, 2, -3])}"]
        )

    for number in range(80):
        terms = [term() for _ in range(chance.randint(1, 3))]
        if number % 3 == 0:
            terms.insert(chance.randint(0, len(terms)), "...")
        text = ", ".join(terms)
        arguments = [f"data[{text}]"] if number % 2 else ["data", "--slice", text]
        printed = strict_json(program("get", "in", *arguments, "--json").stdout)
        assert printed == np.ma.array(whole[eval(f"np.s_[{text}]")]).tolist(), text
    for text, cause in [("4", "length 4"), ("0,0,0,0", "4 indices"), ("::0", "zero"), ("x", '"x"')]:
        assert cause in program("get", "in", f"data[{text}]", status=1).stderr


def test_get_streams_records_that_span_several_reads(program, tmp_path):
    table = np.zeros(50, [("id", ">u4"), ("name", "S200000"), ("pair", "i1", 2)])
    table["id"], table["name"], table["pair"][:, 1] = range(50), "a, b: [c]", range(50)
    asdf.AsdfFile({"table": table}).write_to(tmp_path / "in", all_array_compression="lz4")
    assert_printed(yaml.safe_load(program("get", "in", "table").stdout), table)
    assert program("get", "in", "table[-2:]", "--field", "id").stdout == "[48, 49]\n"


def test_get_prints_parts_of_the_tree(program, tmp_path):
    body = """
base: &base {n: 0x10, s: '12', e: [], o: {}, f: 1.0e-5, t: yes, big: 123456789012345678901234567890}
more: {<<: *base, n: ~, l: [[1, [2]], *base]}
'odd[0]': 7
loop: &loop [*loop]"""
    (tmp_path / "in").write_bytes(document(f"{body}\ndata: {stored_in(0, [2])}", block(b"ab")))
    wanted = yaml.safe_load(body)
    for key in ("base", "more"):
        assert yaml.safe_load(program("get", "in", key).stdout) == wanted[key]
        assert strict_json(program("get", "in", key, "--json").stdout) == wanted[key]
    for arguments, printed in [
        ("base/s", "'12'"),
        ("base/s --raw", "12"),
        ("'odd[0]'", "7"),
        ("odd[0]", "7"),
        ("more/l[0]", "[1, [2]]"),
        ("data/shape/0", "2"),
        ("data --describe", stored_in(0, [2]).replace("!array", "!core/ndarray-1.1.0")),
    ]:
        assert program("get", "in", *arguments.split()).stdout == printed + "\n"
    for arguments, cause in [("loop -j", "cycle"), ("no", "nothing"), ("base -s0", "not an array")]:
        assert cause in program("get", "in", *arguments.split(), status=1).stderr


@pytest.mark.parametrize(
    "arguments, wanted",
    [
        (["-42"], -42),
        (["1e-8"], 1e-8),
        (["{a: [1e3, no], b: 2e-3}"], {"a": [1000.0, False], "b": 0.002}),
        (["two words"], "two words"),
        (["null"], None),
        (["{}"], {}),
        (["!core/complex-1.0.0 1+2j"], 1 + 2j),
        *[(["--string", text], text) for text in ["no", "", "1e3", "a: [b # c\n...\n\x1b"]],
    ],
)
def test_set_changes_one_value_and_copies_the_blocks(program, tmp_path, arguments, wanted):
    original = REPORTS / "lz4_many_chunks.asdf"
    path = shutil.copy(original, tmp_path)
    program("set", path, "meta/new", *arguments)
    assert repr(python_tree(path)["meta"]["new"]) == repr(wanted)
    assert blocks_of(path) == blocks_of(original)
    assert outline(path, ["asdf_library", "meta"]) == outline(original, ["asdf_library"])


def test_set_refuses_likely_slips(program, tmp_path):
    content = document(f"box: {{data: {stored_in(0, [2])}}}\nn: 1", block(b"ab"))
    (tmp_path / "in").write_bytes(content)
    for path, value, cause in [
        ("box", "1", "drop an array"),
        ("box/data/shape/0", "1", "change an array"),
        ("box/data/offset", "1", "change an array"),
        ("", "1", "whole tree"),
        ("n/x", "1", "scalar"),
        ("n", "", "--string"),
        ("n", "run #2", "comment"),
        ("n", "[1", "--string"),
    ]:
        assert cause in program("set", "in", path, value, status=1).stderr
    assert (tmp_path / "in").read_bytes() == content
    program("set", "in", "box", "1", "--force")
    assert (python_tree(tmp_path / "in")["box"], blocks_of(tmp_path / "in")) == (1, [])
    program("set", "in", "asdf_library/name", "mine")
    assert python_tree(tmp_path / "in")["asdf_library"]["name"] == "mine"


def test_search(program, tmp_path):
    body = "meta: &m {Filter: F158, 'a: b': [filter, 158], self: *m}\nunit: !unit/unit-1.0.0 m"
    (tmp_path / "in").write_bytes(document(body))
    for arguments, wanted in [
        ("-i filter", {"/meta/Filter": "F158", '/meta/"a: b"/0': "filter"}),
        ("-i --key filter", {"/meta/Filter": "F158"}),
        (r"--value ^\d+$", {'/meta/"a: b"/1': 158}),
        ("--value 158 --key ^F", {"/meta/Filter": "F158"}),
        ("--tag asdf/unit/", {"/unit": "m"}),
    ]:
        found = yaml.safe_load(program("search", "in", *arguments.split()).stdout)
        assert found == wanted
        assert {
            path: yaml.safe_load(program("get", "in", path, "-r").stdout) for path in found
        } == found
    assert program("search", "in", "-lk", "self").stdout == "/meta/self\n"
    assert program("search", "in", "--key", "filter", status=1).stdout == ""
    assert "pattern" in program("search", "in", "(", status=2).stderr

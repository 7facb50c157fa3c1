"""The tree's values, held against Python asdf's in both directions."""

import datetime
import errno
from collections import OrderedDict

import asdf
import libasdf
import numpy as np
import pytest
from support import REPORTS, assert_same, run_python, saved, typed

TREE = {
    "text": ["", "yes", "1e5", "2026-01-31", "null", "a\nb: c", "\0é😀", "<<", "0x1f", " x "],
    "numbers": [0, -1, 2**63 - 1, 0.1, 1e20, -0.0, float("inf"), 1 - 2.5j, True, None],
    "keys": {1: "int", "1": "text", False: "bool", "<<": {"a": 1}, "a/b": 2},
    "wide": {n: str(n) for n in range(40)} | {str(n): n for n in range(40)},
    "times": [datetime.date(2026, 1, 31), datetime.datetime(2026, 1, 31, 1, 2, 3, 45)],
    "zoned": datetime.datetime(2026, 1, 31, tzinfo=datetime.timezone(datetime.timedelta(hours=2))),
    "bytes": b"\0\xff" * 50,
    "ordered": OrderedDict(z=1, a=[2]),
    "set": {1, "b"},
    "empty": [{}, []],
}


def assert_identical(got, expected):
    assert got == expected
    assert isinstance(got, type(expected))
    if isinstance(expected, list | dict):
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_identical(got[key], expected[key])


def test_reads_what_python_asdf_wrote(tmp_path):
    with libasdf.open(saved(tmp_path, TREE)) as file:
        for key, expected in TREE.items():
            assert_identical(file[key], expected)


def test_python_asdf_reads_what_was_written(tmp_path):
    libasdf.write(tmp_path / "ours.asdf", TREE)
    with asdf.open(tmp_path / "ours.asdf") as theirs, libasdf.open(tmp_path / "ours.asdf") as ours:
        for key, expected in TREE.items():
            assert_identical(theirs[key], expected)
            assert_identical(ours[key], expected)


@pytest.mark.parametrize("value", [2**63, 2**64, -(2**63), 1 - 2**63, -(3**200)])
def test_integers_of_any_size_go_both_ways(tmp_path, value):
    assert libasdf.open(saved(tmp_path, {"n": asdf.IntegerType(2 * value)}))["n"] == 2 * value
    libasdf.write(tmp_path / "ours.asdf", {"n": value})
    with asdf.open(tmp_path / "ours.asdf") as theirs:
        assert int(theirs["n"]) == value


def test_an_empty_tree_makes_a_valid_file(tmp_path):
    libasdf.write(tmp_path / "ours.asdf", {})
    with asdf.open(tmp_path / "ours.asdf") as theirs:
        assert list(theirs.keys()) == ["asdf_library"]


def test_long_literals_are_exact(tmp_path):
    path = typed(tmp_path, f"n: [{10**30:_}, -{2**70:#x}, 0{2**70:o}, +{2**70:#b}, {2**64 - 1}]")
    assert libasdf.open(path)["n"] == [10**30, -(2**70), 2**70, 2**70, 2**64 - 1]


def test_numpy_scalars_and_tuples_are_written_as_plain_values(tmp_path):
    values = (np.uint8(7), np.float32(0.5), np.bool_(True), np.str_("a"), np.complex64(1j))
    libasdf.write(str(tmp_path / "ours.asdf"), {"values": values})
    with asdf.open(tmp_path / "ours.asdf") as theirs:
        assert_identical(theirs["values"], [7, 0.5, True, "a", 1j])


def test_aliases_and_cycles_survive_a_round_trip(tmp_path):
    shared, data = [1, 2], np.arange(3)
    tree = {"a": shared, "b": shared, "x": data, "y": data, "loop": {}}
    tree["loop"].update(me=tree["loop"], top=tree)
    libasdf.write(tmp_path / "ours.asdf", tree)
    got = libasdf.open(tmp_path / "ours.asdf").tree
    assert got["a"] is got["b"] and got["x"] is got["y"]
    assert got["loop"]["me"] is got["loop"] and got["loop"]["top"] is got
    node = libasdf.open(REPORTS / "recursive_alias.asdf")["node"]
    assert node["self"] is node


def test_aliases_of_aliases_take_no_more_room_than_the_file(tmp_path):
    lines = [f"l{n}: &l{n} [*l{n - 1}, *l{n - 1}]" for n in range(1, 200)]
    top = libasdf.open(typed(tmp_path, "\n".join(["l0: &l0 [0]", *lines])))["l199"]
    assert top[0] is top[1]


def test_nesting_beyond_the_recursion_limit(tmp_path):
    libasdf.write(
        tmp_path / "ours.asdf", libasdf.open(typed(tmp_path, "a: " + "[" * 990 + "]" * 990))
    )
    assert libasdf.open(tmp_path / "ours.asdf")["a" + "/0" * 989] == []


def test_tagged_nodes_are_plain_values_whose_tags_are_written_back(tmp_path):
    yaml = "q: !unit/quantity-1.2.0 {unit: !unit/unit-1.0.0 m, value: 2.5}\nl: !<x:list> [1]"
    tree = libasdf.open(typed(tmp_path, yaml)).tree
    assert tree == {"q": {"unit": "m", "value": 2.5}, "l": [1]}
    libasdf.write(tmp_path / "ours.asdf", tree)
    again = asdf.util.load_yaml(tmp_path / "ours.asdf", tagged=True)
    assert again["q"]._tag == tree["q"].tag == "tag:stsci.edu:asdf/unit/quantity-1.2.0"
    assert again["q"]["unit"]._tag == "tag:stsci.edu:asdf/unit/unit-1.0.0"
    assert (again["l"]._tag, again._tag) == ("x:list", "tag:stsci.edu:asdf/core/asdf-1.1.0")


def test_paths_and_the_mapping_interface(tmp_path):
    file = libasdf.open(typed(tmp_path, "a: {b: [5, {c: 6}]}\nflux[0]: 7\n3: 8\nk: {[1, 2]: x}"))
    assert (file["a/b/0"], file["a/b/-1/c"], file["flux[0]"], file[3]) == (5, 6, 7, 8)
    assert list(file) == ["a", "flux[0]", 3, "k"] and file["k"] == {(1, 2): "x"}
    assert "a/b" in file and "a/z" not in file and file.get("z", 1) == 1
    with pytest.raises(KeyError, match="a/b/2"):
        file["a/b/2"]


def test_errors_name_their_cause(tmp_path, capfd):
    with pytest.raises(FileNotFoundError, match="absent"):
        libasdf.open(tmp_path / "absent")
    with pytest.raises(IsADirectoryError):
        libasdf.open(tmp_path)
    with pytest.raises(libasdf.Error, match="ASDF"):
        libasdf.open(__file__)
    with pytest.raises(libasdf.Error, match=r"typed.asdf.*line \d"):
        libasdf.open(typed(tmp_path, "a: [1"))
    with pytest.raises(OSError, match="absent") as caught:
        libasdf.write(tmp_path / "absent/a.asdf", {})
    assert caught.value.errno == errno.ENOENT
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (object(), "'a/1/b'.*object"),
        (np.array([None]), "'a/1/b'.*dtype object"),
        (np.array([1], "datetime64[s]"), "datetime64"),
        (np.timedelta64(1, "s"), "timedelta64"),
        ({(1, 2): 3}, r"key \(1, 2\)"),
        ({2**80: 3}, "64 bits"),
        ("\ud800", "'a/1/b'.*surrogate"),
    ],
)
def test_a_refused_write_leaves_the_old_file(tmp_path, value, cause):
    path = tmp_path / "ours.asdf"
    path.write_text("old")
    with pytest.raises((TypeError, ValueError), match=cause):
        libasdf.write(path, {"a": [0, {"b": value}]})
    assert path.read_text() == "old"


def test_a_file_can_be_rewritten_over_itself(tmp_path):
    data = np.arange(100_000.0)
    path = saved(tmp_path, {"data": data}, all_array_compression="lz4")
    with libasdf.open(path) as file:
        libasdf.write(path, file.tree | {"added": 1})
        assert_same(file["data"][...], data)
    with asdf.open(path, validate_checksums=True) as theirs:
        assert theirs.get_array_compression(theirs["data"]) == "lz4" and theirs["added"] == 1
        assert_same(theirs["data"][...], data)


def test_import_loads_neither_a_parser_nor_an_extra():
    heavy = "{'pycparser', 'numba', 'dask', 'asdf'}"
    assert run_python("-c", f"import sys, libasdf; print({heavy} & set(sys.modules))") == "set()\n"

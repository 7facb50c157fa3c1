"""`asdf diff` and `asdf rewrite`, against Python asdf and numpy."""

import os
import shutil
import subprocess
import zlib
from pathlib import Path

import asdf
import numpy as np
import pytest
import yaml
from samples import REPORTS, assert_same, block, blocks_of, document, python_tree, stored_in

SAMPLES = """complex_blocks exploded_pair float16_bool8 inline_complex inline_empty masked_blocks
masked_inline negative_strides nonfinite numeric_types padded_blocks streamed_rows string_arrays
structured_big_endian structured_inline structured_nested view_offset_strides zero_dim
zero_length_blocks""".split()


@pytest.fixture
def differences(program, tmp_path):
    """The report on two files, each given as its bytes, its YAML or its tree."""

    def compare(*files, options=(), **second):
        for name, file, how in zip("ab", files, [{}, second], strict=True):
            if isinstance(file, dict):
                asdf.AsdfFile(file).write_to(tmp_path / name, **how)
            else:
                (tmp_path / name).write_bytes(document(file) if isinstance(file, str) else file)
        done = program("diff", "a", "b", *options, status=(0, 1))
        assert done.returncode == bool(done.stdout)
        assert program("diff", "-q", "a", "b", *options, status=done.returncode).stdout == ""
        return yaml.safe_load(done.stdout) or []

    return compare


@pytest.mark.parametrize(
    "how",
    [
        {"all_array_compression": "bzp2"},
        {"all_array_storage": "inline"},
        {"all_array_storage": "external"},
        {"version": "1.5.0"},
    ],
)
def test_storage_makes_no_difference(differences, how):
    image = np.array([[1, np.nan, 0.0], [4, 5, 6]], "<f8")
    other = np.array([[1, -np.nan, -0.0], [4, 5, 6]], ">f8", order="F")
    rows = [(1, "ab"), (2, "c")]
    a = {"image": image, "rows": np.array(rows, "<i4,<U2"), "z": image * 1j}
    b = {"z": image * 1j, "rows": np.array(rows, ">i4,>U2"), "image": other}
    assert differences(a, b, options=["--ignore", "history"], **how) == []


def test_elements_are_counted_across_parts(differences):
    a = np.arange(600_000, dtype="f4").reshape(3, 400, 500)
    b = a.copy(order="F")
    b[1, 399, 7], b[2, :2] = np.nan, -1
    (found,) = differences({"x": a}, {"x": b}, all_array_compression="lz4")
    assert np.isnan(found.pop("b"))
    counts = {"count": 1001, "of": a.size, "first": [1, 399, 7], "a": a[1, 399, 7]}
    assert found == {"path": "/x", "change": "elements"} | counts


def test_records_types_and_shapes(differences):
    a = np.zeros(4, [("id", "u8"), ("pos", [("x", "f4", 2)])])
    a["id"] = 2**64 - 1
    b = a.copy()
    b["pos"]["x"][1], b["id"][3] = (0, 0.5), 2**64 - 2
    (found,) = differences({"x": a}, {"x": b})
    assert [found[key] for key in ("count", "first", "field", "b")] == [2, [1], "pos/x", 0.5]
    for other, change, form in [("f4", "datatype", [6]), ("f8", "shape", [2, 3])]:
        assert differences({"x": np.ones(6)}, {"x": np.ones(form, other)}) == [
            {"path": "/x", "change": change, "a": "float64[6]", "b": f"{np.dtype(other)}{form}"}
        ]


def test_masks_count_but_not_what_they_hide(differences):
    forms = ["[1, null, 3]", "{data: [1, -9, 3], mask: -9}"]
    forms += ["{data: [1, 2, 3], mask: !array [false, true, false]}"]
    for form in forms:
        assert differences(f"x: !array {forms[2]}", f"x: !array {form}") == []
        (found,) = differences("x: !array [1, 2, 3]", f"x: !array {form}")
        assert (found["first"], found["a"], found["b"]) == ([1], 2, None)


def test_trees_are_compared_by_meaning(differences):
    a = "n: 0x10\nt: yes\nf: .nan\nm: &m {k: [1], me: *m}\no: {<<: *m}\nasdf_library: a\n1: !!str 5"
    b = "0x1: '5'\nm: {k: [1], me: &m {k: [1], me: *m}}\no: *m\nn: 16\nt: true\nf: .NaN"
    assert differences(a, b) == []
    assert [found["path"] for found in differences(a, b, options=["--library"])] == [
        "/asdf_library"
    ]
    a = f"s: 'no'\nl: [1, 2]\nbig: {10**30}\nu: !a m\nx: !array {{data: [1], note: a}}"
    b = f"s: no\nl: [1.0]\nbig: {10**30 + 1}\nu: m\nx: !array [1]\nnew: {{}}"
    assert [tuple(found.values()) for found in differences(a, b)] == [
        ("/s", "value", "no", False),
        ("/l/0", "value", 1, 1.0),
        ("/l/1", "removed", 2),
        ("/big", "value", 10**30, 10**30 + 1),
        ("/u", "tag", "tag:stsci.edu:asdf/a", None),
        ("/x/note", "removed", "a"),
        ("/new", "added", "<mapping of 0>"),
    ]


def test_an_ignored_path_hides_nothing_at_its_aliases(differences):
    a, b = (f"p: &p {{k: {n}}}\nq: *p\nl: [0, {n}]" for n in (1, 2))
    for ignored, left in [(["p/k", "l/-1"], ["/q/k"]), (["*/k", "l/0"], ["/l/1"])]:
        found = differences(a, b, options=[f"--ignore={path}" for path in ignored])
        assert [each["path"] for each in found] == left


def test_blocks_that_no_array_uses_count_and_damage_is_trouble(differences, program, tmp_path):
    plain, packed = (
        document("", block(b"abc")),
        document("", block(zlib.compress(b"abc"), b"zlib", 3)),
    )
    assert differences(plain, packed) == []
    assert differences(plain, document("", block(b"abd")))[0]["path"] == "block 0"
    for content in (plain[:-1], document(f"x: {stored_in(0, [4])}", block(b"abc"))):
        (tmp_path / "a").write_bytes(content)
        assert "first file" in program("diff", "a", "a", status=2).stderr


def assert_same_arrays(path, original):
    got, wanted = python_tree(path), python_tree(original)
    assert got.keys() == wanted.keys()
    arrays = [key for key, value in wanted.items() if hasattr(value, "dtype")]
    assert arrays
    for key in arrays:
        assert_same(got[key], wanted[key])
        np.testing.assert_array_equal(*(np.ma.getmask(tree[key][...]) for tree in (got, wanted)))


@pytest.mark.parametrize("name", SAMPLES)
def test_python_reads_the_same_after_each_rewrite(program, tmp_path, name):
    original, out = REPORTS / f"{name}.asdf", tmp_path / "out"
    for source, options, codec in [
        (original, "--compress bzp2", b"bzp2"),
        (out, "--inline", b"bzp2"),
        (out, "--blocks --compress zlib", b"zlib"),
        (out, "--compress none", b""),
    ]:
        program("rewrite", source, out, *options.split())
        assert_same_arrays(out, original)
        assert {each.compression for each in blocks_of(out)} <= {codec}
        assert "--blocks" not in options or b" data:" not in out.read_bytes()
        program("diff", original, out)


def test_a_plain_rewrite_drops_padding_and_embeds(program, tmp_path):
    program("rewrite", REPORTS / "padded_blocks.asdf", "out")
    assert blocks_of(tmp_path / "out") == blocks_of(REPORTS / "padded_blocks.asdf")
    assert (tmp_path / "out").stat().st_size < 2000
    for path in REPORTS.glob("exploded_pair*.asdf"):
        shutil.copy(path, tmp_path)
    for options, count in [([], 2), (["--keep-external"], 0)]:
        program("rewrite", "exploded_pair.asdf", "out", *options)
        assert len(blocks_of(tmp_path / "out")) == count
    (tmp_path / "exploded_pair0001.asdf").unlink()
    assert "pair0001" in program("rewrite", "exploded_pair.asdf", "out", status=1).stderr


def test_rewrite_keeps_tags_anchors_merges_and_extra_keys(program, tmp_path):
    body = f"""
small: &small {stored_in(0, [2], more="note: !odd-1.0 kept")}
again: *small
large: !array {{<<: *small, source: 1, shape: [3]}}
bare: &bare !array [1, null]
twin: *bare"""
    (tmp_path / "in").write_bytes(document(body, block(b"ab"), block(b"cde")))
    for option, stored in [("--inline=2", [b"cde"]), ("--blocks", [b"cde", b"ab"])]:
        program("rewrite", tmp_path / ("in" if "inline" in option else "out"), "out", option)
        program("diff", "in", "out")
        assert [each.stored for each in blocks_of(tmp_path / "out")][:2] == stored
        text = program("get", "out").stdout
        assert all(part in text for part in ["again: *small", "twin: *bare", "!odd-1.0 kept"])
        assert "data" not in yaml.safe_load(program("get", "out", "large", "-dj").stdout)


def test_rewrite_neither_vouches_for_damage_nor_makes_an_unreadable_tree(program, tmp_path):
    content = document(f"x: {stored_in(0, [3])}", block(b"abc")[:-1] + b"d")
    (tmp_path / "in").write_bytes(content)
    for option in ("--compress=zlib", "--inline"):
        assert "checksum" in program("rewrite", "in", "in", option, status=1).stderr
    assert (tmp_path / "in").read_bytes() == content
    program("rewrite", "in", "in", "--inline", "--ignore-checksums")
    assert python_tree(tmp_path / "in")["x"].tobytes() == b"abd"
    (tmp_path / "in").write_bytes(
        document(f"x: {stored_in(0, [10**9], more='strides: [0]')}", block(b"a"))
    )
    assert "too many" in program("rewrite", "in", "in", "--inline", status=1).stderr


def test_integers_of_no_stated_type_stay_int64(program, tmp_path):
    (tmp_path / "in").write_bytes(document("x: !array [1, 2]"))
    program("rewrite", "in", "out", "--blocks")
    assert_same(python_tree(tmp_path / "out")["x"], python_tree(tmp_path / "in")["x"])


@pytest.mark.parametrize("folder", ["spool", "missing"])
def test_a_pipe_longer_than_the_cache_is_not_held_in_memory(installation, tmp_path, folder):
    (tmp_path / "spool").mkdir()
    data = np.random.default_rng(0).bytes(1 << 20)
    content = document(f"data: {stored_in(0, [len(data)])}", block(data))
    env = os.environ | {"ASDF_CACHE_BYTES": "100000", "ASDF_TMPDIR": str(tmp_path / folder)}
    command = [installation.prefix / "bin/asdf", "dd", "--block", "0", "-", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as dd:
        dd.stdin.write(content)
        dd.stdin.close()
        start = dd.stdout.read(1)
        maps = Path(f"/proc/{dd.pid}/maps").read_text()
        assert start + dd.stdout.read() == data
    assert (str(tmp_path / "spool") in maps) == (folder == "spool")

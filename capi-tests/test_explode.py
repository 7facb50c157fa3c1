"""`asdf rewrite --explode`, against Python asdf."""

import os
import shutil

import asdf
import numpy as np
import pytest
from samples import REPORTS, block, blocks_of, document, python_tree, stored_in

SAMPLES = """exploded_pair masked_blocks negative_source negative_strides padded_blocks
streamed_rows structured_nested view_offset_strides zero_dim zero_length_blocks""".split()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def plain(value):
    return value.tolist() if isinstance(value, np.ndarray) else value


@pytest.fixture
def pair(tmp_path):
    tree = {"x": np.arange(4), "y": np.arange(5.0)}
    asdf.AsdfFile(tree).write_to(tmp_path / "a.asdf", all_array_storage="external")
    return tree


@pytest.mark.parametrize("name", SAMPLES)
def test_python_asdf_reads_the_same_tree(program, tmp_path, name):
    program("rewrite", REPORTS / f"{name}.asdf", "out.asdf", "--explode")
    assert b"\xd3BLK" not in (tmp_path / "out.asdf").read_bytes()
    assert (tmp_path / "out0000.asdf").exists()
    got, wanted = python_tree(tmp_path / "out.asdf"), python_tree(REPORTS / f"{name}.asdf")
    for key in wanted.keys() - {"asdf_library", "history"}:
        np.testing.assert_equal(plain(got[key]), plain(wanted[key]))
    program("diff", REPORTS / f"{name}.asdf", "out.asdf")


@pytest.mark.parametrize("stem", ["b", "a: 50% é"])
def test_shared_blocks_inline_arrays_and_odd_names(program, tmp_path, stem):
    odd = stored_in(0, [3], more="offset: 1, strides: [2]")
    tree = f"all: {stored_in(0, [6])}\nodd: {odd}\nlisted: !array [1, 1]"
    (tmp_path / "in.asdf").write_bytes(document(tree, block(bytes(range(6)))))
    program("rewrite", "in.asdf", f"{stem}.asdf", "--explode", "--blocks", "--compress", "zlib")
    assert set(contents(tmp_path)) == {"in.asdf"} | {
        f"{stem}{n}.asdf" for n in ("", "0000", "0001")
    }
    assert b"zlib" in (tmp_path / f"{stem}0000.asdf").read_bytes()
    with asdf.open(tmp_path / f"{stem}.asdf", validate_checksums=True) as out:
        assert (out["odd"][:].tolist(), out["listed"][:].tolist()) == ([1, 3, 5], [1, 1])


def test_no_neighbour_is_replaced(program, tmp_path, pair):
    shutil.copy(tmp_path / "a.asdf", tmp_path / "copy.asdf")
    (tmp_path / "a0002.asdf").write_text("notes")
    (tmp_path / "a.asdf").chmod(0o600)
    before = contents(tmp_path)
    program("rewrite", "a.asdf", "a.asdf", "--explode", "--compress", "zlib", "--force")
    after = contents(tmp_path)
    changed = {name for name in after if after[name] != before.get(name)}
    assert changed == {"a.asdf", "a0003.asdf", "a0004.asdf"}
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in changed} == {0o600}
    with asdf.open(tmp_path / "a.asdf") as out:
        assert all(np.array_equal(out[key], pair[key]) for key in pair)
    program("rewrite", "a.asdf", "a.asdf", "--explode", "--keep-external")
    assert set(contents(tmp_path)) == set(after)


def test_names_beside_the_input_do_not_count_in_another_folder(program, tmp_path, pair):
    (tmp_path / "sub").mkdir()
    program("remove", "a.asdf", "x")
    program("rewrite", "a.asdf", "sub/a.asdf", "--explode", "--keep-external")
    assert set(contents(tmp_path / "sub")) == {"a.asdf", "a0000.asdf"}
    with asdf.open(tmp_path / "sub/a.asdf") as out:
        np.testing.assert_array_equal(out["y"], pair["y"])


def test_blocks_that_no_array_names_keep_their_numbers(program, tmp_path):
    array = f"x: {stored_in(0, [3])}"
    (tmp_path / "a.asdf").write_bytes(document(array) + block(b"abc") + block(b"other"))
    program("rewrite", "a.asdf", "b.asdf", "--explode")
    assert len(blocks_of(tmp_path / "b.asdf")) == 2
    assert program("dd", "--block", 1, "b.asdf", "-").stdout == "other"
    assert program("dd", "--ndarray", "x", "b.asdf", "-").stdout == "abc"


def test_a_failure_leaves_the_folder_as_it_was(program, tmp_path):
    asdf.AsdfFile({"x": np.zeros(3), "y": np.frombuffer(b"intact", "u1")}).write_to(tmp_path / "a")
    (tmp_path / "a").write_bytes((tmp_path / "a").read_bytes().replace(b"intact", b"broken"))
    before = contents(tmp_path)
    done = program("rewrite", "a", "a", "--explode", "--compress", "zlib", status=1)
    assert "--ignore-checksums" in done.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("a0001.asdf", "would replace the input"),
        ("notes", "--force"),
        ("-", "in a folder"),
        ("sub/pipe", "regular file"),
        ("sub/link", "another folder"),
    ],
)
def test_outputs_that_are_refused(program, tmp_path, pair, output, cause):
    (tmp_path / "notes").write_text("notes")
    (tmp_path / "sub").mkdir()
    os.mkfifo(tmp_path / "sub/pipe")
    (tmp_path / "sub/link").symlink_to("../a.asdf")
    before = sorted(tmp_path.rglob("*"))
    assert cause in program("rewrite", "a.asdf", output, "--explode", status=1).stderr
    assert sorted(tmp_path.rglob("*")) == before

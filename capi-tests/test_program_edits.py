"""What the program's edits keep, and commands on many files."""

import shutil

import numpy as np
import pytest
import yaml
from astropy.time import Time
from samples import REPORTS, block, blocks_of, document, python_tree, stored_in


@pytest.fixture
def write(tmp_path):
    def write(name, body, *blocks):
        (tmp_path / name).write_bytes(document(body, *blocks))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ("!<asdf://x/name-1.0.0> a", "b", "!<asdf://x/name-1.0.0> b"),
        ("!<asdf://x/name-1.0.0> a", "!unit/unit-1.0.0 m", "!unit/unit-1.0.0 m"),
        ("!<asdf://x/name-1.0.0> a", "null", "null"),
        ("!<asdf://x/name-1.0.0> a", "[1]", "[1]"),
        ("!<asdf://x/name-1.0.0> {a: 1}", "b", "b"),
        ("!time/time-1.4.0 J2000.0", "J2010.0", "!time/time-1.4.0 J2010.0"),
        ("!time/time-1.4.0 J2000.0", "soon", "soon"),
        ("!!binary aGk=", "text", "text"),
    ],
)
def test_set_keeps_the_comments_and_a_tag_that_fits(program, write, old, value, new):
    path = write("a.asdf", f"# above\na: {old} # beside\nb:\n- {old} # item")
    program("set", path, "a", value)
    program("set", path, "b/0", value)
    assert f"# above\na: {new} # beside\nb:\n- {new} # item\n...\n" in path.read_text()


def test_a_replaced_time_is_still_one_to_python(program, write):
    path = write("a.asdf", "t: !time/time-1.4.0 2020-01-01T00:00:00.000")
    program("set", path, "t", "2021-05-06T07:08:09")
    assert python_tree(path)["t"] == Time("2021-05-06T07:08:09")


def test_set_does_not_take_dots_for_a_new_key(program, write):
    path = write("a.asdf", "roman: {meta: {x: 0}}\nv1: 1")
    assert '"roman/meta/x"' in program("set", path, "roman.meta.x", "1", status=1).stderr
    assert '"roman/meta/y"' in program("set", path, "roman/meta.y", "1", status=1).stderr
    for words in ["v1.2"], ["'roman.a'"], ["roman.a"], ["roman.b", "--force"]:
        program("set", path, *words, "2")
    assert list(python_tree(path))[1:] == ["roman", "v1", "v1.2", "roman.a", "roman.b"]


def test_remove_takes_values_and_their_blocks(program, write):
    body = f"a: {stored_in(0, [2])}\nb: {stored_in(1, [3])}\nlist: [0, 1, 2, 3]\nmeta: {{gain: 1}}"
    path = write("a.asdf", body, block(b"ab"), block(b"cde"))
    before = path.read_bytes()
    assert 'did you mean "gain"' in program("remove", path, "a", "meta/gian", status=1).stderr
    assert "--force" in program("remove", path, "b/shape", status=1).stderr
    assert "whole tree" in program("remove", path, "/", status=1).stderr
    assert path.read_bytes() == before
    program("remove", path, "a", "list/0", "list/2", "list/-2", "meta/gain")
    tree = python_tree(path)
    assert ("a" in tree, tree["b"].tobytes(), tree["list"], tree["meta"]) == (
        False,
        b"cde",
        [1, 3],
        {},
    )
    assert len(blocks_of(path)) == 1


def test_search_takes_many_files(program, write):
    write("a.asdf", "k: 1\nname: b.asdf")
    write("b.asdf", "k: 2")
    found = {"a.asdf:/k": 1, "b.asdf:/k": 2}
    for words in ["--key", "k"], ["^k$"], ["-e", "^k$"]:
        assert yaml.safe_load(program("search", "a.asdf", "b.asdf", *words).stdout) == found
    assert program("search", "a.asdf", "1", "--key", "k").stdout == "/k: 1\n"
    assert program("search", "a.asdf", "-e", "b.asdf").stdout == "/name: b.asdf\n"
    assert "--any" in program("search", "a.asdf", "b.asdf", status=64).stderr
    done = program("search", "--key", "k", "b.asdf", "gone.asdf", status=2)
    assert done.stdout == "b.asdf:/k: 2\n" and "gone.asdf: No such file" in done.stderr


def test_info_takes_many_files_a_path_and_a_depth(program, write):
    write("a.asdf", "m: {x: {y: 1, z: 2}, e: []}")
    write("b.asdf", "n: 1")
    shown = "m (mapping)\n├─x (mapping) (2 inside)\n└─e (sequence)\n"
    assert program("info", "a.asdf", "m", "--depth", "1").stdout == shown
    done = program("info", "b.asdf", "a.asdf", "--path", "m", "-d1", status=1)
    assert done.stdout == f"==> b.asdf <==\n==> a.asdf <==\n{shown}"
    assert 'b.asdf: nothing at "m"' in done.stderr


def test_verify_checksums_names_the_file_that_fails(program, write, tmp_path):
    shutil.copy(REPORTS / "fortran_order.asdf", tmp_path / "good.asdf")
    write("bad.asdf", "a: 1", block(b"ab")[:-1] + b"c")
    program("verify-checksums", "good.asdf", "good.asdf")
    errors = program("verify-checksums", "bad.asdf", "good.asdf", status=1).stderr
    assert errors.startswith("bad.asdf: Block 0: checksum mismatch") and "good" not in errors


def test_a_comma_after_a_tag_prints_no_panic(program, write):
    done = program("get", write("a.asdf", "a: [!x, 1]"), "a/1")
    assert (done.stdout, done.stderr) == ("1\n", "")


@pytest.mark.parametrize(("rtol", "atol"), [(0, 0), (1e-3, 0), (0, 1e-3), (1e-2, 0.5), (1, 0)])
def test_diff_tolerates_what_numpy_does(program, write, rtol, atol):
    a = np.array([1, 100, 0, 1, np.inf, np.inf, np.nan, np.nan, 1e300, 1j, 4])
    b = np.array([1.0005, 100.05, 1e-4, 1.4, np.inf, 1e300, np.nan, 1, np.inf, 1.0005j, 2])
    for name, values in ("a.asdf", a), ("b.asdf", b):
        arrays = f"z: {stored_in(0, [11], 'complex128')}\nx: {stored_in(1, [11], 'float64')}"
        blocks = block(values.tobytes()), block(values.real.tobytes())
        write(name, f"{arrays}\ns: {values[1].real}", *blocks)
    done = program("diff", "a.asdf", "b.asdf", f"--rtol={rtol}", f"--atol={atol}", status=1)
    pairs = {"/z": (a, b), "/x": (a.real, b.real), "/s": (a[1].real, b[1].real)}
    apart = {path: np.sum(~np.isclose(*pair, rtol, atol, True)) for path, pair in pairs.items()}
    found = {it["path"]: it.get("count", 1) for it in yaml.safe_load(done.stdout)}
    assert found == {path: count for path, count in apart.items() if count}

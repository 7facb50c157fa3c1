"""What a save keeps and drops, and how it treats what was at its destination."""

import errno
import os
import shutil
import signal
import stat
import zlib
from concurrent.futures import ThreadPoolExecutor

import asdf
import numpy as np
import pytest
from binding import File, Refused, ffi
from samples import (
    REPORTS,
    assert_same,
    block,
    blocks_of,
    document,
    outline,
    python_tree,
    stored_in,
)

# Its file is mapped, where a small one is read at the open.
LARGE = np.arange(50_000.0)
LONG_TEXT = "moves every block " * 20


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.asdf"


@pytest.fixture
def large(path):
    asdf.AsdfFile({"a": LARGE, "b": -LARGE}).write_to(path)
    return path


def stored(path):
    return [found.stored for found in blocks_of(path)]


def opened(path, body, *blocks):
    path.write_bytes(document(body, *blocks))
    return File(path)


def test_what_was_not_touched_is_kept(path, tmp_path):
    body = f"""
z: !<tag:example.org:thing-2.0> &thing {{hex: 0x1F, word: Yes, tiny: 1e-08, 3: '007'}}
again: *thing
merged: {{<<: *thing, word: ~}}
history: {{entries: [!core/history_entry-1.0.0 {{description: made, time: 2020-01-02 03:04:05}}]}}
a: {stored_in(1, [3], more=f"mask: {stored_in(2, [3], 'bool8')}, unit: m")}
unreadable: {stored_in(0, [9])}
"""
    blocks = block(b"?", b"new!", 9), block(zlib.compress(b"abc", 0), b"zlib", 3), block(b"\0\1\0")
    saved = opened(path, body, *blocks).set("added", "text").save(tmp_path / "b.asdf")
    assert outline(saved, ["asdf_library", "added"]) == outline(path)
    assert blocks_of(saved) == blocks_of(path)
    assert b"&thing" in saved.read_bytes()


def test_a_wrong_checksum_is_not_made_right(path):
    damaged = block(b"abc")[:-1] + b"x"
    opened(path, f"a: {stored_in(0, [3])}", damaged).set("b", "text").save(path)
    assert damaged in path.read_bytes()


def test_a_block_goes_with_the_last_array_that_uses_it(path):
    body = f"a: {stored_in(0, [2])}\nb: {stored_in(0, [1], more='offset: 1')}\n"
    file = opened(path, body + f"c: {stored_in(1, [1])}", block(b"ab"), block(b"c"))
    assert stored(file.set("d", file.array("b")).set("a", "gone").save(path)) == [b"ab", b"c"]
    assert stored(file.set("b", "gone").set("d", "gone").save(path)) == [b"c"]
    for value in b"xy":
        file.set("c", np.array([value], "u1"))
    assert stored(file.save(path)) == [b"y"]
    assert python_tree(path)["c"].tobytes() == b"y"


def test_an_alias_keeps_the_block_of_a_replaced_array(path):
    body = f"a: {stored_in(0, [1])}\nb: &b {stored_in(1, [1])}\nc: *b\nd: !array {{<<: *b}}"
    opened(path, body, block(b"a"), block(b"b")).set("a", "gone").set("b", "gone").save(path)
    tree = python_tree(path)
    assert stored(path) == [b"b"] == [tree["c"].tobytes()] == [tree["d"].tobytes()]


def test_views_that_shared_a_block_do_so_in_another_file(path):
    source = File(REPORTS / "view_offset_strides.asdf")
    tree = python_tree(source.source)
    names = [name for name, value in tree.items() if hasattr(value, "shape")]
    file = File()
    for name in names:
        file.set(name, source.array(name)).take(f"taken/{name}", source, name)
    saved = python_tree(file.save(path))
    assert len(names) > len(blocks_of(path)) == len(blocks_of(source.source))
    for name in names:
        assert_same(saved[name], tree[name])
        assert_same(saved["taken"][name], tree[name])


def test_blocks_that_no_array_names_keep_their_numbers(path):
    body = f"a: {stored_in(0, [1])}\nthing: !<tag:example.org:thing> {{block: 1}}\n"
    blocks = map(block, [b"a", b"opaque", b"b", b"c"])
    file = opened(path, body + f"b: {stored_in(2, [1])}\nc: {stored_in(3, [1])}", *blocks)
    file.set("a", "gone").set("b", np.array([9], "u1")).save(path)
    assert stored(path) == [b"", b"opaque", b"c", b"\x09"]
    assert [File(path).read(name).tobytes() for name in "bc"] == [b"\x09", b"c"]


def test_negative_sources_survive_new_and_dropped_blocks(path):
    body = "\n".join(f"{name}: {stored_in(at - 3, [1])}" for at, name in enumerate("abc"))
    file = opened(path, body, *map(block, [b"a", b"b", b"c"]))
    file.set("b", "gone").set("d", np.frombuffer(b"d", "u1")).take("e", file, "a")
    assert file.read("c").tobytes() == b"c"
    tree = python_tree(file.save(path))
    assert b"".join(tree[name].tobytes() for name in "acde") == b"acda"


STREAMED = f"""rows: {stored_in(-1, "['*', 2]")}""", block(b"abcd", flags=1)


def test_a_streamed_block_stays_last_and_can_still_grow(path):
    opened(path, *STREAMED).set("new", np.arange(3)).save(path)
    with path.open("ab") as out:
        out.write(b"ef")
    with asdf.open(path) as file:
        assert file["rows"].tobytes() == b"abcdef" and file["new"].tolist() == [0, 1, 2]


def test_two_streamed_arrays_fit_in_one_file(path):
    other = File(document(STREAMED[0], block(b"xy", flags=1)))
    file = opened(path, *STREAMED).take("taken", other, "rows").set("set", other.array("rows"))
    with asdf.open(file.save(path)) as saved:
        found = [saved[name].tobytes() for name in ("rows", "taken", "set")]
    assert found == [b"abcd", b"xy", b"xy"]


def test_what_follows_the_output_does_not_become_streamed_rows(path):
    file, room = File(document(*STREAMED)), ffi.new("char[]", 2000)
    place = ffi.new("void **", room)
    assert file.lib.asdf_write_to_mem(file.handle, place, ffi.new("size_t *", 2000)) == 0
    assert File(ffi.buffer(room)[:]).read("rows").tobytes() == b"abcd"
    path.write_bytes(b"longer " * 1000)
    with path.open("r+b") as stream:
        file.save(stream)
    assert File(path).read("rows").tobytes() == b"abcd"


def test_an_array_whose_block_is_missing_never_gets_another(path):
    file = opened(path, f"lost: {stored_in(0, [1])}").set("new", np.array([1], "u1"))
    with pytest.raises(Refused, match="no block 0"):
        file.read("lost")
    with pytest.raises(Refused, match="/lost would get another array's data"):
        file.save(path)
    assert stored(file.set("lost", "gone").save(path)) == [b"\1"]


def test_a_failed_transfer_leaves_no_block_behind(path):
    body = f"both: [{stored_in(0, [1])}, {stored_in(1, [1])}]"
    file = File().set("a", "text")
    with pytest.raises(Refused, match="no block 1"):
        file.take("b", File(document(body, block(b"a"))), "both")
    assert stored(file.save(path)) == []


def test_a_chosen_compressor_follows_its_array_into_other_files(path):
    source = File().set("a", LARGE, "lz4")
    for file in File().take("a", source, "a"), File().set("a", source.array("a")):
        assert [found.compression for found in blocks_of(file.save(path))] == [b"lz4"]


def test_an_empty_tree_survives(path):
    asdf.AsdfFile().write_to(path)
    file = File(path)
    root = ffi.new("asdf_mapping_t **")
    file.check(file.lib.asdf_get_mapping(file.handle, b"", root))
    for key in b"asdf_library", b"history":
        file.lib.asdf_value_destroy(file.lib.asdf_mapping_pop(root[0], key))
    file.lib.asdf_mapping_destroy(root[0])
    assert list(python_tree(file.save(path))) == ["asdf_library"]


@pytest.fixture
def exploded(tmp_path):
    (tmp_path / "home").mkdir()
    tree = {"a": LARGE, "view": LARGE[::2], "b": np.arange(3)}
    asdf.AsdfFile(tree).write_to(tmp_path / "home/a.asdf", all_array_storage="external")
    return tmp_path / "home/a.asdf"


def test_external_blocks_stay_outside_in_their_own_folder(exploded, monkeypatch):
    monkeypatch.chdir(exploded.parent)
    file = File(exploded.name)
    monkeypatch.chdir("/")
    assert_same(file.read("view"), LARGE[::2])
    for name in "a.asdf", "renamed.asdf":
        saved = file.save(exploded.with_name(name))
        assert stored(saved) == []
        assert_same(python_tree(saved)["a"], LARGE)


@pytest.mark.parametrize("route", ["folder", "link", "stream", "onto a block"])
def test_external_blocks_come_along_to_anywhere_else(exploded, path, route):
    file = File(exploded)
    if route == "link":
        exploded.with_name("link.asdf").symlink_to(path)
        file.save(exploded.with_name("link.asdf"))
    elif route == "stream":
        with path.open("wb") as stream:
            file.save(stream)
    elif route == "onto a block":
        path = file.save(exploded.with_name("a0000.asdf"))
    else:
        file.save(path)
    if route != "onto a block":
        shutil.rmtree(exploded.parent)
    tree = python_tree(path)
    assert_same(tree["view"], LARGE[::2])
    assert tree["b"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../outside.asdf", "leaves the file's folder"),
        ("sub/../../outside.asdf", "leaves the file's folder"),
        ("%2e%2e/outside.asdf", "leaves the file's folder"),
        ("{}/outside.asdf", "leaves the file's folder"),
        ("link.asdf", "a link leads out"),
        ("file://{}/outside.asdf", "it is a URL"),
        ("https://example.invalid/a.asdf", "it is a URL"),
        ("pipe", "not a regular file"),
        ("missing.asdf", "No such file"),
        ("a.asdf", "no block 0"),
    ],
)
def test_external_names_are_refused_by_name_and_kept(tmp_path, name, cause):
    home, name = tmp_path / "home", name.format(tmp_path)
    (home / "sub").mkdir(parents=True)
    (tmp_path / "outside.asdf").write_bytes(document("{}", block(b"private")))
    (home / "link.asdf").symlink_to(tmp_path / "outside.asdf")
    os.mkfifo(home / "pipe")
    file = opened(home / "a.asdf", f"a: {stored_in(repr(name), [7])}")
    with pytest.raises(Refused, match=cause) as refusal:
        file.read("a")
    assert name in str(refusal.value)
    saved = file.save(home / "b.asdf").read_bytes()
    assert name.encode() in saved and b"private" not in saved


def test_an_external_block_may_lie_in_a_subfolder(path):
    (path.parent / "sub").mkdir()
    (path.parent / "sub/b.asdf").write_bytes(document("{}", block(b"b")))
    assert opened(path, f"a: {stored_in('./sub/b.asdf', [1])}").read("a").tobytes() == b"b"


@pytest.mark.parametrize("how", ["kill", "full", "sync"])
def test_an_interrupted_save_leaves_the_old_file_and_nothing_else(build, large, how):
    before = large.read_bytes()
    done = build("save_fails.c").run(how, large, check=False)
    errors = {"full": errno.EFBIG, "sync": errno.EIO}
    wanted = (0, str(errors[how])) if how in errors else (-signal.SIGKILL, "")
    assert (done.returncode, done.stdout) == wanted
    assert large.read_bytes() == before
    assert list(large.parent.iterdir()) == [large]


@pytest.mark.parametrize(("file_mode", "folder_mode"), [(0o444, 0o777), (0o666, 0o555)])
def test_an_unwritable_file_or_folder_is_left_alone(build, large, file_mode, folder_mode):
    before = large.read_bytes()
    large.chmod(file_mode)
    large.parent.chmod(folder_mode)
    done = build("save_fails.c").run("user", large.name, cwd=large.parent)
    large.parent.chmod(0o700)
    assert (done.stdout, large.read_bytes()) == (str(errno.EACCES), before)


def test_handles_stay_valid_across_saves_onto_the_open_file(large):
    file, other = File(large), File(large)
    array = file.array("b")
    lent = file.lib.asdf_ndarray_data(array, ffi.NULL)
    file.set("text", LONG_TEXT).save(large)
    assert_same(python_tree(large)["a"], LARGE)
    file.set("a", "gone").set("b", "gone").save(large)
    assert large.stat().st_size < 1000
    assert ffi.buffer(lent, LARGE.nbytes)[:] == (-LARGE).tobytes()
    assert_same(other.read("a"), LARGE)
    assert_same(python_tree(file.set("back", array).save(large))["back"], -LARGE)


def test_a_stream_may_lead_to_the_open_file(large):
    file = File(large)
    array = file.array("a")
    with large.open("r+b") as stream:
        file.set("text", LONG_TEXT).save(stream)
    assert_same(python_tree(large)["b"], -LARGE)
    for mode in "r+b", "wb":
        with large.open(mode) as stream:
            file.set("a", "gone").save(stream)
        assert large.stat().st_size < 1.1 * LARGE.nbytes
        assert_same(python_tree(large)["b"], -LARGE)
    assert_same(file.read(array), LARGE)


def test_a_stream_may_lead_to_the_file_that_an_array_came_from(large):
    file = File().set("text", LONG_TEXT * 20).set("b", File(large).array("b"))
    file.set("a", File(large).array("a"))
    with large.open("r+b") as stream:
        file.save(stream)
    assert_same(python_tree(large)["a"], LARGE)


def test_a_mapped_file_that_the_caller_has_emptied_is_an_error_only_if_needed(large):
    source = File(large)
    borrower = File().set("a", source.array("a"))
    with large.open("wb") as stream:
        for file in source, borrower:
            with pytest.raises(Refused, match="cut short"):
                file.save(stream)
        File().set("a", "new").save(stream)
    assert python_tree(large)["a"] == "new"


def test_links_are_followed_even_to_nothing(large):
    near, far = large.with_name("near"), large.with_name("far")
    near.symlink_to(large.name)
    far.symlink_to(near.name)
    file = File(far).set("text", LONG_TEXT)
    for _ in range(2):
        file.save(far)
        assert far.is_symlink() and near.is_symlink() and python_tree(large)["text"] == LONG_TEXT
        large.unlink()
    large.symlink_to(far.name)
    with pytest.raises(Refused, match="symbolic links"):
        file.save(far)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o751])
def test_permissions_and_owner_are_kept(large, mode):
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(large, *owner)
    large.chmod(mode)
    after = File(large).save(large).stat()
    assert (stat.S_IMODE(after.st_mode), after.st_uid, after.st_gid) == (mode, *owner)


def test_a_new_file_follows_the_umask(path):
    before = os.umask(0o027)
    File().set("a", "text").save(path)
    os.umask(before)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize("compression", ["", "lz4"])
def test_pipes_are_written_and_read(path, compression):
    pipe, file = path.with_name("pipe"), File().set("a", LARGE, compression)
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        pool.submit(file.save, pipe)
        assert pipe.read_bytes() == file.save(path).read_bytes()
    with ThreadPoolExecutor() as pool:
        pool.submit(file.save, pipe)
        assert_same(File(pipe).read("a"), LARGE)
    with ThreadPoolExecutor() as pool:
        pool.submit(file.save, pipe)
        with pipe.open("rb") as stream:
            assert_same(File(ffi.cast("FILE *", stream)).read("a"), LARGE)
    assert pipe.is_fifo()


def test_a_device_is_written_directly():
    controller, terminal = os.openpty()
    File().set("a", "text").save(os.ttyname(terminal))
    assert os.read(controller, 5) == b"#ASDF"
    os.close(controller)
    os.close(terminal)


def test_a_descriptor_is_written_directly(large):
    with large.open("rb") as held:
        File(large).set("a", "gone").save(f"/dev/fd/{held.fileno()}")
        assert held.read() == large.read_bytes()
    assert_same(python_tree(large)["b"], -LARGE)

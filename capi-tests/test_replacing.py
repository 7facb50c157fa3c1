"""How a save gets along with the file system, and with other writers of its path."""

import ctypes
import errno
import os
import struct
from concurrent.futures import ThreadPoolExecutor

import asdf
import numpy as np
import pytest
from astropy.io import fits
from binding import File, Refused, ffi, library
from samples import block, document, python_tree, stored_in

CUBE = np.arange(24, dtype="f4").reshape(2, 3, 4)


@pytest.fixture
def path(tmp_path):
    asdf.AsdfFile({"data": CUBE}).write_to(tmp_path / "a.asdf")
    return tmp_path / "a.asdf"


@pytest.fixture
def fault(build):
    shim = build("faulty_mount.c", "-shared", "-fPIC")
    return lambda name: {"LD_PRELOAD": shim.path, "FAULT": name}


def test_an_error_at_close_fails_the_command(program, path, fault):
    before = path.read_bytes()
    for command in ["set", path, "b", "1"], ["rewrite", path, "new.asdf"]:
        assert "quota" in program(*command, env=fault("quota"), status=1).stderr
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]
    for command in ["rewrite", path, "-"], ["get", path, "data"]:
        with path.with_name("out").open("wb") as out:
            program(*command, env=fault("quota"), status=1, capture_output=False, stdout=out)


def test_a_mount_that_refuses_chmod_is_written(program, path, fault):
    program("set", path, "b", "1", env=fault("chmod"))
    assert python_tree(path)["b"] == 1


def test_the_folder_is_synced_after_a_replacement(program, path, fault):
    assert "folder" in program("set", path, "b", "1", env=fault("folder"), status=1).stderr
    assert python_tree(path)["b"] == 1


def acl(user):
    """The kernel's form of an ACL that also lets `user` read."""
    entries = [(1, 6, -1), (2, 4, user), (4, 4, -1), (16, 4, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_a_replaced_file_has_its_own_acl_and_not_the_folders(path):
    own = "system.posix_acl_access"
    os.setxattr(path.parent, "system.posix_acl_default", acl(1234))
    assert own not in os.listxattr(File(path).save(path))
    assert own in os.listxattr(File(path).save(path.with_name("new.asdf")))
    os.setxattr(path, own, acl(5678))
    assert os.getxattr(File(path).save(path), own) == acl(5678)


@pytest.mark.parametrize(("name", "umask"), [("a.asdf", 0o22), ("new", 0o22), ("new", 0o222)])
def test_a_watcher_hears_of_the_file_under_its_name(path, name, umask):
    libc, close_write, moved_to = ctypes.CDLL(None), 0x8, 0x80
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        libc.inotify_add_watch(events.fileno(), bytes(path.parent), close_write | moved_to)
        before = os.umask(umask)
        File().set("a", "text").save(path.with_name(name))
        os.umask(before)
        assert f"\0{name}\0".encode() in events.read(4096)


def test_concurrent_sets_keep_every_key(program, path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: program("set", path, f"keys/k{key}", key), range(40)))
    assert python_tree(path)["keys"] == {f"k{key}": key for key in range(40)}


@pytest.fixture
def streamed(path):
    path.write_bytes(document(f"""rows: {stored_in(-1, "['*', 2]")}""", block(b"ab", flags=1)))
    return path


def test_no_save_replaces_a_file_that_takes_rows(program, streamed):
    lib, file = library(), File().set("a", "text")
    writer = lib.asdfx_writer_open(file.handle, bytes(streamed))
    stream = lib.asdfx_stream_open(bytes(streamed), b"rows")
    with pytest.raises(Refused, match="appending"):
        file.check(lib.asdfx_writer_finish(writer))
    with streamed.open("r+b") as opened:
        for target in streamed, opened, f"/dev/fd/{opened.fileno()}":
            with pytest.raises(Refused, match="appending"):
                file.save(target)
    assert "appending" in program("set", streamed, "b", "1", status=1).stderr
    assert lib.asdfx_stream_append(stream, b"cd", 2) == lib.asdfx_stream_close(stream) == 0
    program("set", streamed, "b", "1")
    assert File(streamed).read("rows").tobytes() == b"abcd"


def test_an_append_fails_once_another_program_has_replaced_the_file(streamed):
    lib = library()
    stream = lib.asdfx_stream_open(bytes(streamed), b"rows")
    File().set("a", "text").save(streamed.with_name("b")).replace(streamed)
    assert lib.asdfx_stream_append(stream, b"cd", 2) == lib.asdfx_stream_close(stream) == -1
    assert b"replaced" in ffi.string(lib.asdfx_last_error(ffi.NULL, ffi.NULL))


@pytest.mark.parametrize(
    ("command", "others"),
    [
        (["from-fits", "a.fits"], ["a.fits", "notes.txt"]),
        (["to-fits", "a.asdf"], ["a.asdf", "notes.txt"]),
        (["rewrite", "a.asdf"], ["a.fits"]),
        (["cube", "build", "a.asdf"], ["a.fits"]),
        (["cube", "preview", "a.asdf"], ["a.asdf"]),
        (["dd", "-b", "0", "a.asdf"], ["a.asdf", "a.fits"]),
    ],
)
def test_a_file_of_another_format_is_replaced_only_by_force(program, path, command, others):
    fits.writeto(path.with_name("a.fits"), CUBE)
    path.with_name("notes.txt").write_text("a year's notes")
    output = path.with_name("out")
    output.touch()
    program(*command, output)
    program(*command, output)
    wanted = output.read_bytes()
    for other in others:
        output.write_bytes(before := path.with_name(other).read_bytes())
        assert "--force" in program(*command, output, status=1).stderr
        assert output.read_bytes() == before
        program(*command, output, "--force")
        assert output.read_bytes() == wanted


def test_memory_that_a_write_allocates_ends_with_a_nul(path):
    for file in File(path), File():
        place, size = ffi.new("void **"), ffi.new("size_t *")
        file.check(file.lib.asdf_write_to_mem(file.handle, place, size))
        held = ffi.buffer(place[0], size[0] + 1)[:]
        file.lib.asdf_free(place[0])
        assert held == file.save(path.with_name("b.asdf")).read_bytes() + b"\0"


@pytest.mark.parametrize("name", ["a.asdf", "link.asdf", "missing.asdf"])
def test_a_save_does_not_undo_what_another_writer_saved_meanwhile(path, name):
    path.with_name("link.asdf").symlink_to(path)
    opened = path.with_name(name)
    first, second = File(opened), File(opened)
    writer = second.lib.asdfx_writer_open(second.handle, bytes(opened))
    for value in "ab":
        first.set("first", value).save(opened)
    with pytest.raises(Refused, match="another writer has changed"):
        second.check(second.lib.asdfx_writer_finish(writer))
    with pytest.raises(Refused, match="another writer has changed"):
        second.set("second", "c").save(opened.resolve())
    assert second.lib.asdf_error_errno(second.handle) == errno.ESTALE
    assert python_tree(opened)["first"] == "b"
    assert python_tree(second.save(path.with_name("copy.asdf")))["second"] == "c"


def test_a_save_does_not_drop_rows_that_came_since_the_open(streamed):
    file = File(streamed)
    with streamed.open("ab") as out:
        out.write(b"cd")
    with pytest.raises(Refused, match="another writer has changed"):
        file.save(streamed)


def test_a_files_own_writes_in_place_are_not_another_writers(path):
    file = File(path)
    with path.open("r+b") as stream:
        for target in stream, path, path:
            file.set("a", str(target)).save(target)
    with path.open("rb") as held:
        file.set("a", "last").save(f"/dev/fd/{held.fileno()}")
    assert python_tree(file.save(path))["a"] == "last"


def test_replaced_arrays_do_not_fill_memory(build, tmp_path):
    assert int(build("replaced.c").run(100, cwd=tmp_path).stdout) < 150
    tree = python_tree(tmp_path / "out.asdf")
    assert np.array_equal(tree["again"], np.arange(1_000_000) + 9)
    assert tree["frame"].tobytes() == bytes([99]) * 4_000_000
    build("replaced.c").run(20, cwd=tmp_path, valgrind=True)

"""No write gives a new checksum to bytes whose old one is wrong."""

import hashlib
import zlib

import asdf
import numpy as np
import pytest
from binding import File, Refused, ffi
from samples import block, blocks_of, document, stored_in

DATA = bytes(range(24))
BODY = f"data: {stored_in(0, [2, 3, 4])}"


def with_checksum(stored, checksum):
    return stored[:38] + checksum + stored[54:]


def recompress(file):
    view = ffi.gc(file.lib.asdf_block_open(file.handle, 0), file.lib.asdf_block_close)
    file.check(file.lib.asdf_block_compression_set(view, b"lz4"))
    return file


def part(file):
    out, slices = ffi.new("asdf_ndarray_t **"), [(1, 1, 1)]
    file.check(file.lib.asdfx_ndarray_slice(file.array("data"), slices, 1, out))
    return File().set("data", ffi.gc(out[0], file.lib.asdf_ndarray_destroy))


def copy(file):
    made = file.lib.asdf_ndarray_copy(file.handle, file.array("data"))
    file.check(not made)
    return File().set("data", ffi.gc(made, file.lib.asdf_ndarray_destroy))


CALLS = {
    "block": recompress,
    "array": lambda file: File().set("data", file.array("data"), "lz4"),
    "inline": lambda file: File().set("data", file.array("data"), "inline"),
    "view": part,
    "copy": copy,
}
COMMANDS = [["rewrite", "-c", "lz4"], ["rewrite", "--inline"], ["to-fits"], ["cube", "build"]]


@pytest.fixture(params=[b"", b"zlib"])
def source(request, tmp_path):
    """Makes a file whose block has the checksum that it is given."""

    def make(checksum):
        stored = block(zlib.compress(DATA), b"zlib", len(DATA)) if request.param else block(DATA)
        (tmp_path / "a.asdf").write_bytes(document(BODY, with_checksum(stored, checksum)))
        return tmp_path / "a.asdf"

    return make


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_calls_refuse_a_wrong_checksum(source, tmp_path, call):
    with pytest.raises(Refused, match="checksum does not match"):
        call(File(source(b"x" * 16))).save(tmp_path / "out")
    assert not (tmp_path / "out").exists()
    for checksum in hashlib.md5(DATA).digest(), b"0" * 16:
        saved = call(File(source(checksum))).save(tmp_path / "out")
        assert DATA.endswith(File(saved).read("data").tobytes())
        for found in blocks_of(saved):
            assert found.checksum == hashlib.md5(found.stored).digest()


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_commands_refuse_a_wrong_checksum(program, source, tmp_path, command):
    assert "checksum" in program(*command, source(b"x" * 16), "out", status=1).stderr
    assert not (tmp_path / "out").exists()
    for checksum in hashlib.md5(DATA).digest(), b"0" * 16:
        program(*command, source(checksum), "out")


def test_a_refusal_comes_before_the_first_byte(source):
    path = source(b"x" * 16)
    before, file = path.read_bytes(), recompress(File(path).set("moves", "the block"))
    with path.open("r+b") as stream, pytest.raises(Refused, match="checksum"):
        file.save(stream)
    assert path.read_bytes() == before


def test_a_streamed_block_that_becomes_an_ordinary_one_keeps_a_wrong_checksum(tmp_path):
    rows = with_checksum(block(b"abcd", flags=1), b"x" * 16)
    first, second = (File(document(f"""a: {stored_in(-1, "['*']")}""", rows)) for _ in range(2))
    saved = first.take("b", second, "a").set("c", np.arange(3)).save(tmp_path / "out")
    assert [found.checksum for found in blocks_of(saved)][1:] == [b"x" * 16] * 2


@pytest.mark.parametrize(("old", "new"), [(None, "lz4"), ("lz4", "none"), ("lz4", "zstd")])
def test_many_large_blocks_are_checked_and_hashed_together(program, tmp_path, old, new):
    path, rng = tmp_path / "a.asdf", np.random.default_rng(0)
    arrays = [rng.integers(256, size=size, dtype="u1") for size in [1_200_000] * 4 + [0, 9]]
    asdf.AsdfFile({"arrays": arrays}).write_to(path, all_array_compression=old)
    program("rewrite", "-c", new, path, "out")
    saved = blocks_of(tmp_path / "out")
    assert [found.checksum for found in saved] == [hashlib.md5(it.stored).digest() for it in saved]
    assert np.array_equal(File(tmp_path / "out").read("arrays/3"), arrays[3])

    checksum = blocks_of(path)[2].checksum
    path.write_bytes(damaged := path.read_bytes().replace(checksum, b"x" * 16))
    assert "block 2" in program("rewrite", "-c", new, path, path, status=1).stderr
    assert path.read_bytes() == damaged

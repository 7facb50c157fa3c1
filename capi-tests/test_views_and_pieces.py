"""The additions of asdf/extra.h for views, records, masks, and writing in pieces."""

import hashlib

import asdf
import numpy as np
import pytest

ADDED = [[0, 1, 2], [3, 4, 5]]


def test_views_records_and_masks(build, tmp_path):
    build("views.c").run(valgrind=True, cwd=tmp_path)


@pytest.mark.parametrize("compression", ["", "zlib", "bzp2", "lz4", "zstd"])
def test_pieces_make_a_file_that_python_reads(build, tmp_path, compression):
    build("pieces.c").run("write", compression, valgrind=not compression, cwd=tmp_path)
    pieces, tiles = sorted(tmp_path.iterdir())
    assert tiles.name == "tiles.asdf" and tiles.read_bytes() == pieces.read_bytes()
    with asdf.open(tmp_path / "out.asdf", lazy_load=False, validate_checksums=True) as file:
        np.testing.assert_array_equal(file["z"]["large"], [np.arange(30000)] * 4)
        assert file.get_array_compression(file["z"]["large"]) == (compression or None)
        small = [file[name].tolist() for name in ("small", "empty", "big")]
        assert small == [[0, 1, 2, 3], [], [1, 2, 256]]


def test_rows_are_appended_to_a_new_file(build, tmp_path):
    for arguments in ["stream"], ["append", "rows"], ["append", "rows"]:
        build("pieces.c").run(*arguments, valgrind=True, cwd=tmp_path)
    with asdf.open(tmp_path / "out.asdf", validate_checksums=True) as file:
        assert file["rows"].dtype == ">i4" and file["rows"].tolist() == ADDED * 2
        assert file["small"].tolist() == [0, 1, 2]


@pytest.mark.parametrize("torn", [b"", b"\xff" * 5])
def test_rows_are_appended_to_a_stream_from_python(build, tmp_path, torn):
    with (tmp_path / "out.asdf").open("wb") as out:
        asdf.AsdfFile({"a": np.ones(2), "log": asdf.Stream([3], "<i4")}).write_to(out)
        out.write(np.array([7, 8, 9], "<i4").tobytes() + torn)
    build("pieces.c").run("append", "log", cwd=tmp_path)
    with asdf.open(tmp_path / "out.asdf", validate_checksums=True) as file:
        assert file["log"].tolist() == [[7, 8, 9], *ADDED]


def test_an_append_leaves_no_stale_checksum(build, tmp_path):
    path, row = tmp_path / "out.asdf", np.array([7, 8, 9], "<i4").tobytes()
    asdf.AsdfFile({"log": asdf.Stream([3], "<i4")}).write_to(path)
    head = path.read_bytes()[:-16]
    path.write_bytes(head + hashlib.md5(row).digest() + row)
    build("pieces.c").run("append", "log", cwd=tmp_path)
    assert path.read_bytes() == head + bytes(16) + row + np.array(ADDED, "<i4").tobytes()

"""Changing files, verified reads, and memory that does not grow with a compressed array."""

import os
import struct
import subprocess
import sys

import asdf
import libasdf
import libasdf.numba
import lz4.frame
import numpy as np
import pytest
import zstandard

IMAGE = np.random.default_rng(1).integers(0, 999, (1500, 1000)).astype("f4")


def saved(path, compression=None, **tree):
    asdf.AsdfFile(tree or {"image": IMAGE}).write_to(path, all_array_compression=compression)
    return path


@pytest.fixture
def small_cache():
    usual = libasdf.cache_limit()
    libasdf.set_cache_limit(3 << 20)
    yield 3 << 20
    libasdf.set_cache_limit(usual)


def update(path):
    with asdf.open(path, mode="rw") as file:
        file["note"] = "long " * 5000
        file.update()


@pytest.mark.parametrize("change", [update, lambda path: os.truncate(path, 3000)])
def test_every_read_of_a_changed_file_raises(tmp_path, change):
    masked = np.ma.MaskedArray(IMAGE, IMAGE < 9)
    path = saved(tmp_path / "a.asdf", image=IMAGE, masked=masked, small=np.arange(9, dtype="i4"))
    file = libasdf.open(path)
    image, cube, out = file["image"], file.cube("image"), np.empty((2, 2), "f4")
    handle = image.handle
    reads = [
        lambda: image[900, 3],
        lambda: image[900:904, :5],
        lambda: image[[900, 1], 3],
        lambda: image[...],
        lambda: image.read("f8"),
        lambda: file["masked"][900:904, :5],
        lambda: file["small"].read("f8"),
        lambda: cube.stats(),
    ]
    for read in reads:
        read()
    change(path)
    for read in reads:
        with pytest.raises(libasdf.Error, match="has changed"):
            read()
    assert libasdf.numba.read_tile(handle, (900, 0), out) != 0


def test_a_cut_in_the_middle_of_indexing_does_not_crash(tmp_path):
    script = """
import os, sys, threading, libasdf, numpy
image, rows = libasdf.open(sys.argv[1])["image"], numpy.arange(1500)
if os.fork() == 0:
    threading.Event().wait(0.1)
    os.truncate(sys.argv[1], 3000)
    os._exit(0)
try:
    while True:
        image[rows]
except libasdf.Error as error:
    print(error)
"""
    command = [sys.executable, "-c", script, saved(tmp_path / "a.asdf")]
    assert "has changed" in subprocess.check_output(command, text=True, timeout=60)


def test_verify_refuses_only_the_damaged_block(tmp_path):
    path = saved(tmp_path / "a.asdf", good=np.arange(5), image=IMAGE)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert libasdf.open(path)["image"][0, 0] == IMAGE[0, 0]
    file = libasdf.open(path, verify=True)
    assert file["good"][...].tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(libasdf.Error, match="checksum"):
        file["image"][0, 0]
    # A block of borrowed bytes is copied as it leaves its file.
    with pytest.raises(libasdf.Error, match="checksum"):
        libasdf.open(content, verify=True).resolve("image")[0, 0]


@pytest.mark.parametrize("compression", ["lz4", "zlib", "bzp2", "zstd"])
@pytest.mark.parametrize("order", "CF")
def test_any_index_reads_right_within_a_small_cache(tmp_path, small_cache, compression, order):
    values = np.asarray((IMAGE % 5).reshape(1500, 100, 10), order=order)
    wide = values.astype("S7")[:, :, :9]
    path = tmp_path / "a.asdf"
    libasdf.write(path, {"values": values, "wide": wide}, compression=compression)
    file, random = libasdf.open(path), np.random.default_rng(2)
    keys = [..., (-1, 3, 2), np.s_[::-1, 7], np.s_[[1400, 3], ::9], np.s_[9:1300:7, [-1, 2], 4]]
    keys += [np.s_[low : low + 500 : step, 3:50] for low, step in random.integers(1, 999, (6, 2))]
    keys += [values[:, 0, 0] == 1, np.s_[None, [5, 6]]]
    for name, expected in [("values", values), ("wide", wide)]:
        for key in keys:
            np.testing.assert_array_equal(file[name][key], expected[key], strict=True)
            assert libasdf.lib.asdfx_cache_size() <= small_cache
    np.testing.assert_array_equal(file["values"].read("f8"), values)


@pytest.mark.parametrize("compression", ["lz4", "zlib", "zstd"])
def test_tiles_of_a_large_array_do_not_keep_it(tmp_path, compression):
    path = tmp_path / "large.asdf"
    libasdf.write(path, {"a": np.zeros((8192, 4096), "f4")}, compression=compression)
    script = """
import libasdf, re, sys
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
array, before = libasdf.open(sys.argv[1])["a"], peak()
assert not any(array[row : row + 2, :2].any() for row in range(0, 8192, 2))
print(peak() - before)
"""
    env = os.environ | {"ASDF_CACHE_BYTES": str(16 << 20)}
    growth = int(subprocess.check_output([sys.executable, "-c", script, path], env=env))
    assert growth < 48 << 20


def with_block(path, label, stored):
    tree = (
        b"#ASDF 1.0.0\n#ASDF_STANDARD 1.6.0\n%YAML 1.1\n%TAG ! tag:stsci.edu:asdf/\n---\n"
        b"a: !core/ndarray-1.1.0 {source: 0, datatype: float32, byteorder: little,"
        b" shape: [1500, 1000]}\n...\n"
    )
    sizes = len(stored), len(stored), IMAGE.nbytes
    path.write_bytes(tree + struct.pack(">4sHI4s3Q16x", b"\xd3BLK", 48, 0, label, *sizes) + stored)
    return libasdf.open(path)["a"]


def test_an_lz4_frame_is_read_under_the_plain_label(tmp_path):
    array = with_block(tmp_path / "a.asdf", b"lz4", lz4.frame.compress(IMAGE.tobytes()))
    np.testing.assert_array_equal(array[700:702], IMAGE[700:702])


def test_a_slice_of_zstd_with_a_large_window(tmp_path, small_cache):
    parameters = zstandard.ZstdCompressionParameters(window_log=28)
    stream = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    stored = stream.compress(IMAGE.tobytes()) + stream.flush()
    assert zstandard.get_frame_parameters(stored).window_size == 256 << 20
    array = with_block(tmp_path / "a.asdf", b"zstd", stored)
    np.testing.assert_array_equal(array[700:702], IMAGE[700:702])

"""Files in memory, file objects, and fsspec's files."""

import gc
import gzip
import io
import pickle
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

import fsspec
import libasdf
import numpy as np
import pytest
import servers
from support import assert_same, saved

DATA = np.arange(2_000_000, dtype=">i4").reshape(2000, 1000)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("objects"), {"data": DATA})


def after_a_prefix(path):
    stream = io.BytesIO(b"prefix" + path.read_bytes())
    stream.seek(6)
    return stream


def in_a_zip(path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        archive.write(path, "inner.asdf")
    return fsspec.open(f"zip://inner.asdf::{path.with_suffix('.zip')}")


KINDS = {
    "bytes": lambda path: path.read_bytes(),
    "a path as bytes": bytes,
    "bytearray": lambda path: bytearray(path.read_bytes()),
    "BytesIO": lambda path: io.BytesIO(path.read_bytes()),
    "BytesIO, part way": after_a_prefix,
    "file": lambda path: path.open("rb"),
    "pipe": lambda path: subprocess.Popen(["cat", path], stdout=subprocess.PIPE).stdout,
    "fsspec, local": fsspec.open,
    "fsspec, zip": in_a_zip,
}


@pytest.mark.parametrize("kind", KINDS)
def test_arrays_outlive_the_file_and_can_be_pickled(path, kind):
    with libasdf.open(KINDS[kind](path)) as file:
        array = file["data"]
    del file
    gc.collect()
    for each in array, pickle.loads(pickle.dumps(array)):
        assert_same(each[1500:1510, ::3], DATA[1500:1510, ::3])
        assert_same(each[...], DATA)


def test_threads_share_a_file_object(path):
    array = libasdf.open(io.BytesIO(path.read_bytes()))["data"]
    with ThreadPoolExecutor(8) as pool:
        assert_same(np.array(list(pool.map(array.__getitem__, range(2000)))), DATA)


def test_a_wrapper_is_read_rather_than_the_file_that_it_names(path, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(path.read_bytes(), 0))
    assert_same(libasdf.open(gzip.open(tmp_path / "a.gz"))["data"][1999], DATA[1999])


def test_an_opened_local_file_finds_its_external_blocks(tmp_path):
    with saved(tmp_path, {"data": DATA[:3]}, all_array_storage="external").open("rb") as stream:
        assert_same(libasdf.open(stream)["data"][...], DATA[:3])


def test_fsspec_fetches_only_a_tiles_rows(path, monkeypatch, tmp_path):
    servers.isolate(monkeypatch, tmp_path)
    with (
        servers.Server(path.parent) as server,
        fsspec.open(f"{server.url}/{path.name}?hidden") as f,
    ):
        file = libasdf.open(f)
        assert_same(file["data"][900:910, 5:9], DATA[900:910, 5:9])
        assert server.fetched() < 500_000 and "hidden" not in repr(file)
        assert_same(pickle.loads(pickle.dumps(file["data"]))[...], DATA)


def test_a_file_objects_own_error_comes_through(path):
    stream = io.BytesIO(path.read_bytes())
    array = libasdf.open(stream)["data"]
    stream.truncate(1 << 20)
    with pytest.raises(OSError, match="has changed"):
        array[1000]
    stream.close()
    with pytest.raises(ValueError, match="closed file"):
        array[1000]


def test_what_is_not_a_binary_asdf_file_is_refused(path):
    with path.open() as text, pytest.raises(TypeError, match="binary mode"):
        libasdf.open(text)
    for given in b"<html>\n</html>", io.BytesIO(b"<html>\n</html>"):
        with pytest.raises(libasdf.Error, match="ASDF"):
            libasdf.open(given)

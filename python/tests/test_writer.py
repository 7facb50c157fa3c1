"""Writing arrays tile by tile."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import asdf
import libasdf
import numpy as np
import pytest
from libasdf import Pending

IMAGE = np.arange(600 * 700, dtype=">f4").reshape(600, 700)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tiles.asdf"


@pytest.mark.parametrize("compression", [None, "lz4", "zlib"])
def test_tiles_come_in_any_order_from_any_thread(path, compression):
    flags = Pending(IMAGE.shape, "u1")
    tree = {"data": Pending(IMAGE.shape, ">f4"), "ready": np.arange(3), "a/b": [{7: flags}]}
    corners = list(itertools.product(range(0, 600, 128), range(0, 700, 96)))
    random.Random(0).shuffle(corners)

    def give(corner):
        tile = np.s_[corner[0] : corner[0] + 128, corner[1] : corner[1] + 96]
        writer[flags][tile] = IMAGE[tile] % 5
        writer["data"][tile] = IMAGE[tile]

    with libasdf.Writer(path, tree, compression) as writer, ThreadPoolExecutor(4) as pool:
        list(pool.map(give, corners))
        assert not path.exists()
    with asdf.open(path, validate_checksums=True) as file:
        assert np.array_equal(file["data"], IMAGE) and file["data"].dtype == ">f4"
        assert np.array_equal(file["a/b"][0][7], IMAGE % 5)
        assert file["ready"].tolist() == [0, 1, 2]
        assert file.get_array_compression(file["data"]) == compression


def test_keys_and_values_are_numpys(path):
    fields = np.dtype([("id", "u1"), ("flux", "f8")], align=True)
    tree = {"a": Pending((2, 3), "i2"), "one": Pending((), "f8"), "rows": Pending((2,), fields)}
    with libasdf.Writer(path, tree) as writer:
        writer["a"][..., -1] = 9
        writer["a"][1, :2] = [3, 4]
        writer["a"][:1, :-1] = np.array([1.0, 2.0])
        writer["one"][...] = 2.5
        writer["rows"][:] = np.array([(1, 0.5), (2, 1.5)], fields)
    with asdf.open(path) as file:
        assert file["a"].tolist() == [[1, 2, 9], [3, 4, 9]] and file["one"][()] == 2.5
        assert file["rows"].tolist() == [(1, 0.5), (2, 1.5)]


def test_an_array_that_is_not_whole_leaves_the_old_file(path):
    path.write_bytes(b"old")
    with pytest.raises(libasdf.Error, match="lacks 1 bytes"):
        with libasdf.Writer(path, {"a": Pending((3,), "u1")}) as writer:
            writer["a"][:2] = 1
            with pytest.raises(libasdf.Error, match="given before"):
                writer["a"][1:] = 1
            with pytest.raises(TypeError, match="mask"):
                writer["a"][2:] = np.ma.array([1], mask=True)
            with pytest.raises(IndexError):
                writer["a"][::2] = 1
    with pytest.raises(ValueError, match="ended"):
        writer["a"][2] = 1
    with pytest.raises(ZeroDivisionError), libasdf.Writer(path, {}):
        raise ZeroDivisionError
    assert path.read_bytes() == b"old"


def test_a_save_does_not_undo_another_writers(path):
    libasdf.write(path, {"count": 0})
    with libasdf.open(path) as first, libasdf.open(path) as second:
        for count in 1, 2:
            first["count"] = count
            first.save()
        libasdf.write(path, first.tree)
        second["other"] = True
        for save in second.save, lambda: libasdf.write(path, second.tree):
            with pytest.raises(OSError, match="another writer has changed"):
                save()
        second.save(path.with_name("copy.asdf"))
    with asdf.open(path) as file:
        assert file["count"] == 2
